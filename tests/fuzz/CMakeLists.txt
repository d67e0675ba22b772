# Any compiler builds the targets, so that they keep up with the code. Only clang has libFuzzer.
add_library(spillway_fuzz_targets OBJECT
  data_targets.cpp file_targets.cpp lua_target.cpp main.cpp text_targets.cpp)
target_include_directories(spillway_fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(spillway_fuzz_targets PUBLIC spillway_commands spillway_rdb spillway_scripting
                      spdlog::spdlog)

option(SPILLWAY_FUZZ "Link spillway-fuzz, as tools/fuzz.sh does" OFF)
if(SPILLWAY_FUZZ)
  # That file alone spares the build the rest of the engine.
  add_executable(spillway-fuzz ${PROJECT_SOURCE_DIR}/src/engine/check/tree_check.cpp)
  target_link_libraries(spillway-fuzz PRIVATE spillway_fuzz_targets)
  target_link_options(spillway-fuzz PRIVATE -fsanitize=fuzzer)
endif()
