add_test(NAME clients COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/applications.py
                              --server $<TARGET_FILE:spillway-server>)
set_tests_properties(clients PROPERTIES TIMEOUT 900
  ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/differential)
