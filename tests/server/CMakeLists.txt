spillway_add_tests(server_tests
  SOURCES blocking_test.cpp connection_test.cpp handover_test.cpp kill_test.cpp
          limits_test.cpp released_format_test.cpp slow_reader_test.cpp startup_test.cpp
  LIBRARIES spillway_process_support)

spillway_add_tests(network_tests
  SOURCES dialer_test.cpp listening_test.cpp
  LIBRARIES spillway_process_support spillway_server)
