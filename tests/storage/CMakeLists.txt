spillway_add_tests(storage_tests
  SOURCES aof_directory_test.cpp aof_reader_test.cpp data_directory_test.cpp halt_test.cpp log_recovery_test.cpp
          posix_file_test.cpp rdb_reader_test.cpp rdb_writer_test.cpp store_test.cpp
  LIBRARIES spillway_process_support PkgConfig::rocksdb)
