target_sources(commands_tests PRIVATE activity_test.cpp)
