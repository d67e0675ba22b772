spillway_add_library(spillway_common byte_buffer.cpp error.cpp glob.cpp histogram.cpp reply_reader.cpp request_parser.cpp
            scheduling.cpp text.cpp worker_pool.cpp)
target_include_directories(spillway_common PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(spillway_common PUBLIC fmt::fmt absl::function_ref absl::strings Threads::Threads
                      PRIVATE spdlog::spdlog)
