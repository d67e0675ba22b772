spillway_add_library(spillway_loader
  collector.cpp
  filter_loader.cpp
  hash_loader.cpp
  load_rdb.cpp
  load_value.cpp
  set_loader.cpp
  stream_loader.cpp
  zset_loader.cpp)
target_link_libraries(spillway_loader PUBLIC spillway_keyspace spillway_storage)
