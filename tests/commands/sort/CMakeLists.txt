target_sources(commands_tests PRIVATE
  sort_commands_test.cpp)
