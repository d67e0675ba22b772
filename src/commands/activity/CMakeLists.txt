target_sources(spillway_commands PRIVATE
  activity.cpp
  activity_commands.cpp
  delay_log.cpp
  delay_reports.cpp
  error_counts.cpp
  memory_commands.cpp
  monitors.cpp
  redaction.cpp
  slow_log.cpp)
set_source_files_properties(activity_commands.cpp TARGET_DIRECTORY spillway_commands
  PROPERTIES COMPILE_DEFINITIONS SPILLWAY_VERSION="${PROJECT_VERSION}")
