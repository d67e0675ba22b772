target_sources(spillway_commands PRIVATE
  list_commands.cpp
  list_pop_commands.cpp)
