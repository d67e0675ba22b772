spillway_add_tests(bench_tests
  SOURCES command_mix_test.cpp digits_test.cpp key_chooser_test.cpp
          reply_checker_test.cpp run_test.cpp schedule_test.cpp values_test.cpp
  LIBRARIES spillway_bench spillway_process_support)
