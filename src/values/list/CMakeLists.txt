target_sources(spillway_values PRIVATE
  list.cpp
  list_encoding.cpp)
