spillway_add_library(spillway_keyspace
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
  PUBLIC spillway_config spillway_storage spillway_values absl::btree absl::flat_hash_map)

# These sanitizers bring an allocator of their own, and see only the blocks that it serves.
if(SPILLWAY_SANITIZERS MATCHES "address|leak|thread")
  target_sources(spillway_keyspace PRIVATE sanitizer_allocator.cpp)
else()
  target_sources(spillway_keyspace PRIVATE allocator.cpp allocator_report.cpp)
  target_link_libraries(spillway_keyspace PRIVATE PkgConfig::jemalloc)
endif()
