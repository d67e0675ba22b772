find_package(GTest CONFIG REQUIRED)

# A test's own code should be quick to compile more than to run.
add_compile_options(-Og)
spillway_precompiled_headers(spillway_test_headers <gmock/gmock.h> <gtest/gtest.h>)
target_link_libraries(spillway_test_headers PRIVATE GTest::gmock)

# spillway_add_tests(NAME SOURCES file... LIBRARIES target...) builds one folder's tests as the
# program NAME. It is a single ctest entry, because a process for each test would be slow.
function(spillway_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name} PRIVATE SPILLWAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock_main)
  target_precompile_headers(${name} REUSE_FROM spillway_test_headers)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

if(SPILLWAY_SANITIZERS)
  add_subdirectory(sanitizers)
endif()

add_subdirectory(bench)
add_subdirectory(common)
add_subdirectory(config)
add_subdirectory(support)
add_subdirectory(commands)
add_subdirectory(storage)
add_subdirectory(server)
add_subdirectory(engine)
add_subdirectory(durability)
add_subdirectory(keyspace)
add_subdirectory(values)
add_subdirectory(rdb)
add_subdirectory(tools)
add_subdirectory(differential)
add_subdirectory(clients)
