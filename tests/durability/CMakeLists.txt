spillway_add_tests(durability_tests
                   SOURCES disk.cpp failing_call_test.cpp journal.cpp judge.cpp missing_sync_test.cpp
                           operator.cpp power_loss_test.cpp random_units.cpp simulated_file_system.cpp
                           simulated_server.cpp state.cpp stories.cpp workload.cpp
                   LIBRARIES spillway_test_support)
