target_sources(commands_tests PRIVATE
  list_blocking_test.cpp
  list_commands_test.cpp)
