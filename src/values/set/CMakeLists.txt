target_sources(spillway_values PRIVATE set.cpp)
