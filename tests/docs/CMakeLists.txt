spillway_add_tests(docs_tests SOURCES tables_test.cpp LIBRARIES spillway_server)

add_custom_target(update-docs COMMAND ${CMAKE_COMMAND} -E env SPILLWAY_UPDATE_DOCS=1
                                      $<TARGET_FILE:docs_tests>)
