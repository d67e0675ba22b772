spillway_add_library(spillway_storage
  aof/annotations.cpp
  aof/aof_directory.cpp
  aof/aof_entry.cpp
  aof/aof_layout.cpp
  aof/aof_reader.cpp
  aof/incr_reader.cpp
  aof/incr_writer.cpp
  aof/log_recovery.cpp
  aof/log_writer.cpp
  aof/manifest.cpp
  file/direct_appender.cpp
  file/file_appender.cpp
  file/posix_file_system.cpp
  file/shared_file.cpp
  file/whole_files.cpp
  rdb/format.cpp
  rdb/input.cpp
  rdb/lzf_packer.cpp
  rdb/module_items.cpp
  rdb/packed.cpp
  rdb/payload.cpp
  rdb/rdb_reader.cpp
  rdb/rdb_writer.cpp
  rdb/stream_reader.cpp
  rdb/value_reader.cpp
  store/checkpoint_writer.cpp
  store/compaction.cpp
  store/cursors.cpp
  store/database.cpp
  store/position.cpp
  store/rocksdb_file_system.cpp
  store/store.cpp
  store/store_state.cpp)
target_include_directories(spillway_storage PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(spillway_storage
  PUBLIC spillway_common absl::function_ref
  PRIVATE PkgConfig::isal PkgConfig::lzf PkgConfig::rocksdb spdlog::spdlog)
