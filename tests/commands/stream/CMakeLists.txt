target_sources(commands_tests PRIVATE
  stream_blocking_test.cpp
  stream_commands_test.cpp
  stream_group_test.cpp)
