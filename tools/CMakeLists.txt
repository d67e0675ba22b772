add_executable(spillway-tool
  spillway/aof_check.cpp
  spillway/aof_dump.cpp
  spillway/aof_info.cpp
  spillway/aof_repair.cpp
  spillway/backup_commands.cpp
  spillway/backup_restore.cpp
  spillway/backup_server.cpp
  spillway/csv_dumper.cpp
  spillway/escaping.cpp
  spillway/groups.cpp
  spillway/import_commands.cpp
  spillway/import_job.cpp
  spillway/json_dumper.cpp
  spillway/key_filter.cpp
  spillway/main.cpp
  spillway/output.cpp
  spillway/progress.cpp
  spillway/rdb_check.cpp
  spillway/rdb_diff.cpp
  spillway/rdb_dump.cpp
  spillway/rdb_export.cpp
  spillway/rdb_file.cpp
  spillway/rdb_info.cpp
  spillway/rdb_keys.cpp
  spillway/recovery.cpp
  spillway/repeat_finder.cpp
  spillway/report.cpp
  spillway/resp_dumper.cpp
  spillway/store_commands.cpp
  spillway/stream_rebuilder.cpp
  spillway/tally.cpp
  spillway/value_digest.cpp)
set_target_properties(spillway-tool PROPERTIES OUTPUT_NAME spillway)
set_source_files_properties(spillway/main.cpp PROPERTIES
  COMPILE_DEFINITIONS SPILLWAY_VERSION="${PROJECT_VERSION}" SKIP_PRECOMPILE_HEADERS ON)
target_precompile_headers(spillway-tool REUSE_FROM spillway_headers)
target_link_libraries(spillway-tool PRIVATE spillway_server spillway_rdb absl::cleanup
  absl::flat_hash_map absl::time CLI11::CLI11 spdlog::spdlog)
