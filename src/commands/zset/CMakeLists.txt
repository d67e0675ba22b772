target_sources(spillway_commands PRIVATE
  algebra.cpp
  doubles.cpp
  element_range.cpp
  grisu.cpp
  rank_removal.cpp
  sorted_set_builder.cpp
  zset_algebra_commands.cpp
  zset_commands.cpp
  zset_pop_commands.cpp
  zset_range_commands.cpp)
