# These run the real programs, with the differential tests' client and servers.
foreach(name aof backup fixtures frame metrics package rdb_inspection rdb_moving store)
  add_test(NAME tool_${name} COMMAND python3 -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(tool_${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
    "SPILLWAY_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/differential")
endforeach()

spillway_add_tests(store_check_tests SOURCES store_check_test.cpp LIBRARIES spillway_engine)
