target_sources(spillway_values PRIVATE
  bloom_filter.cpp
  cells.cpp
  count_min_sketch.cpp
  cuckoo_filter.cpp
  leader_heap.cpp
  top_k.cpp)
target_link_libraries(spillway_values PRIVATE absl::flat_hash_map)
