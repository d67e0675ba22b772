target_sources(spillway_commands PRIVATE
  command_caller.cpp
  eval_commands.cpp
  from_lua.cpp
  function_commands.cpp
  function_registry.cpp
  function_reports.cpp
  library.cpp
  redis_api.cpp
  script_cache.cpp
  script_run.cpp
  scripts.cpp
  to_lua.cpp)
target_link_libraries(spillway_commands PRIVATE spillway_scripting)
