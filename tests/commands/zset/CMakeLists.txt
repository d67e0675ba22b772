target_sources(commands_tests PRIVATE scores_test.cpp zset_commands_test.cpp)
