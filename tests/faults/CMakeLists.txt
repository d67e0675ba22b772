# These run the real programs, with the helpers of the tools' tests.
set(unittest python3 -B -m unittest)
add_test(NAME faults_damage COMMAND ${unittest} test_damage)
add_test(NAME faults_full_disk
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-own-mounts.sh ${unittest} test_full_disk)
add_test(NAME faults_linearizability COMMAND ${unittest} test_linearizability)

set(helpers ${PROJECT_SOURCE_DIR}/tests/differential:${PROJECT_SOURCE_DIR}/tests/tools)
set_tests_properties(faults_damage faults_full_disk faults_linearizability PROPERTIES
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} SKIP_RETURN_CODE 77 TIMEOUT 900
  ENVIRONMENT "SPILLWAY_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};PYTHONPATH=${helpers}")
