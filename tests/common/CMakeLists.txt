spillway_add_tests(common_tests
                   SOURCES byte_buffer_test.cpp glob_test.cpp histogram_test.cpp reply_test.cpp request_parser_test.cpp
                           text_test.cpp
                   LIBRARIES spillway_common)
