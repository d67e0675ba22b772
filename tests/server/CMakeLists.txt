spillway_add_tests(server_tests
  SOURCES connection_test.cpp handover_test.cpp kill_test.cpp slow_reader_test.cpp
          startup_test.cpp
  LIBRARIES spillway_process_support)
