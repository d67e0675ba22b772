target_sources(spillway_values PRIVATE expired_fields.cpp hash.cpp)
