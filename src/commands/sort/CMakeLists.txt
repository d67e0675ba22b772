target_sources(spillway_commands PRIVATE
  sort_commands.cpp)
