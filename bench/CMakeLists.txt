find_package(nlohmann_json REQUIRED)

spillway_add_library(spillway_bench command_mix.cpp connection.cpp driver.cpp reply_checker.cpp
            reply_shape.cpp report.cpp request_template.cpp run.cpp subscriber.cpp values.cpp
            zipfian.cpp)
target_include_directories(spillway_bench PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(spillway_bench PUBLIC spillway_common absl::int128
                      PRIVATE nlohmann_json::nlohmann_json)

add_executable(spillway-bench main.cpp)
target_link_libraries(spillway-bench PRIVATE spillway_bench CLI11::CLI11)
