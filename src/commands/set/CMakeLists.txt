target_sources(spillway_commands PRIVATE
  random_members.cpp
  set_algebra.cpp
  set_algebra_commands.cpp
  set_commands.cpp)
