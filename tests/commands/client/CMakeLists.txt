target_sources(commands_tests PRIVATE client_commands_test.cpp client_limits_test.cpp
                                      tracking_test.cpp)
target_link_libraries(commands_tests PRIVATE spillway_process_support)
