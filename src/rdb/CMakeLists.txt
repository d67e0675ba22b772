spillway_add_library(spillway_rdb
  dump.cpp
  filter_writer.cpp
  hash_writer.cpp
  list_writer.cpp
  listpack_encoder.cpp
  set_writer.cpp
  snapshot_body.cpp
  snapshot_writer.cpp
  stream_writer.cpp
  string_writer.cpp
  value_writers.cpp
  zset_writer.cpp)
target_link_libraries(spillway_rdb PUBLIC spillway_storage spillway_values absl::node_hash_map)
