spillway_add_library(spillway_keyspace
  allocator.cpp
  allocator_report.cpp
  checkpoint.cpp
  databases.cpp
  draft.cpp
  entry.cpp
  entry_table.cpp
  generation.cpp
  key_body.cpp
  keyspace.cpp
  keyspace_scan.cpp
  name_filter.cpp
  page_cache.cpp
  page_changes.cpp
  paged_body.cpp
  resident_set.cpp
  sorter.cpp
  spiller.cpp
  unit.cpp
  unit_expiry.cpp
  unit_pages.cpp
  watches.cpp)
target_link_libraries(spillway_keyspace
  PUBLIC spillway_config spillway_storage spillway_values absl::btree absl::flat_hash_map
  PRIVATE PkgConfig::jemalloc)
