target_sources(spillway_commands PRIVATE
  set_commands.cpp
  set_algebra_commands.cpp)
