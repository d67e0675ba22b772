spillway_add_tests(rdb_tests
  SOURCES contents.cpp exchange_test.cpp fixtures_test.cpp loader_test.cpp
  LIBRARIES spillway_process_support spillway_loader spillway_rdb)
