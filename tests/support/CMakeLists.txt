add_library(spillway_test_support engine_harness.cpp reply.cpp watched_file_system.cpp)
target_include_directories(spillway_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(spillway_test_support PUBLIC spillway_engine spdlog::spdlog GTest::gmock)
