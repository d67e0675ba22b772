target_sources(spillway_commands PRIVATE
  assignment_commands.cpp
  comparison.cpp
  counter_commands.cpp
  increx.cpp
  lcs_commands.cpp
  string_access.cpp
  string_commands.cpp
  string_effects.cpp
  string_reply.cpp
  subsequence.cpp)
