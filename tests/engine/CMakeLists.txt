spillway_add_tests(engine_tests
                   SOURCES administration_test.cpp cache_test.cpp commit_pacer_test.cpp commit_test.cpp engine_test.cpp
                           expiry_test.cpp failure_test.cpp memory_test.cpp model.cpp model_test.cpp
                           paging_test.cpp random_commands.cpp scan_test.cpp
                   LIBRARIES spillway_test_support)
spillway_add_tests(transfer_tests
                   SOURCES aof_fixture_test.cpp engine_test.cpp import_test.cpp saving_test.cpp
                   LIBRARIES spillway_process_support)
