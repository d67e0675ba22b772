target_sources(spillway_commands PRIVATE
  hyperloglog_commands.cpp
  self_test.cpp)
