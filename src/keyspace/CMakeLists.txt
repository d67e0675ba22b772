spillway_add_library(spillway_keyspace
  allocator.cpp
  checkpoint.cpp
  databases.cpp
  entry.cpp
  entry_table.cpp
  generation.cpp
  keyspace.cpp
  keyspace_scan.cpp
  name_filter.cpp
  resident_set.cpp
  spiller.cpp
  unit.cpp)
target_link_libraries(spillway_keyspace
  PUBLIC spillway_config spillway_storage absl::btree absl::inlined_vector
  PRIVATE PkgConfig::jemalloc)
