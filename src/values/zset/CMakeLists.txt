target_sources(spillway_values PRIVATE score_code.cpp sorted_set.cpp)
