target_sources(commands_tests PRIVATE function_test.cpp sandbox_test.cpp script_test.cpp)
