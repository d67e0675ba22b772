target_sources(spillway_commands PRIVATE
  zset_commands.cpp
  zset_range_commands.cpp
  zset_pop_commands.cpp
  zset_algebra_commands.cpp)
