set(skip_unless ${CMAKE_CURRENT_SOURCE_DIR}/skip-unless.sh)

# Four seeds cover RESP2 and RESP3, each with and without a last rewrite of the log.
add_test(NAME differential_random
  COMMAND ${skip_unless} SPILLWAY_PEERS ${CMAKE_CURRENT_SOURCE_DIR}/compare.py
          --server $<TARGET_FILE:spillway-server> --runs 4 --commands 18000)
add_test(NAME differential_cases
  COMMAND ${skip_unless} SPILLWAY_PEERS ${skip_unless} SPILLWAY_SHARED
          ${CMAKE_CURRENT_SOURCE_DIR}/cases.py --server $<TARGET_FILE:spillway-server>)
set_tests_properties(differential_random differential_cases
  PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)

set(replication ${CMAKE_CURRENT_SOURCE_DIR}/replication.py --server $<TARGET_FILE:spillway-server>)
add_test(NAME replication COMMAND ${replication} --peers spillway debian)
add_test(NAME replication_newer_peers
  COMMAND ${skip_unless} SPILLWAY_PEERS ${replication} --peers redis valkey)
set_tests_properties(replication replication_newer_peers
  PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
