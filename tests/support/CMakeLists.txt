add_library(spillway_test_support engine_harness.cpp reply.cpp watched_file_system.cpp)
target_include_directories(spillway_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(spillway_test_support PUBLIC spillway_engine spdlog::spdlog GTest::gmock)

add_library(spillway_process_support server_process.cpp socket_client.cpp)
target_compile_definitions(spillway_process_support
  PRIVATE SPILLWAY_SERVER_PATH="$<TARGET_FILE:spillway-server>")
target_link_libraries(spillway_process_support PUBLIC spillway_test_support)
add_dependencies(spillway_process_support spillway-server)
