add_executable(spillway-tool
  spillway/escaping.cpp
  spillway/groups.cpp
  spillway/import_job.cpp
  spillway/main.cpp
  spillway/output.cpp
  spillway/progress.cpp
  spillway/report.cpp)
set_target_properties(spillway-tool PROPERTIES OUTPUT_NAME spillway)
set_source_files_properties(spillway/main.cpp PROPERTIES
  COMPILE_DEFINITIONS SPILLWAY_VERSION="${PROJECT_VERSION}" SKIP_PRECOMPILE_HEADERS ON)
target_precompile_headers(spillway-tool REUSE_FROM spillway_headers)
target_link_libraries(spillway-tool PRIVATE spillway_engine spillway_rdb absl::time CLI11::CLI11
                                            spdlog::spdlog)
