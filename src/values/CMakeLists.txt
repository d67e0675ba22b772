spillway_add_library(spillway_values chunked_bytes.cpp cursor.cpp member_index.cpp node.cpp
                     tree.cpp tree_appender.cpp tree_editor.cpp tree_key.cpp)
target_include_directories(spillway_values PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(spillway_values PUBLIC spillway_common absl::inlined_vector)

add_subdirectory(filters)
add_subdirectory(hash)
add_subdirectory(list)
add_subdirectory(set)
add_subdirectory(stream)
add_subdirectory(string)
add_subdirectory(zset)
