spillway_add_tests(keyspace_tests
                   SOURCES entry_table_test.cpp entry_test.cpp name_filter_test.cpp
                           sorter_test.cpp unit_test.cpp usage_test.cpp
                   LIBRARIES spillway_keyspace PkgConfig::jemalloc)
