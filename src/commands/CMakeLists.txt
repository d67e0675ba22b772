spillway_add_library(spillway_commands
  blocking.cpp
  command_spec.cpp
  command_table.cpp
  config_commands.cpp
  dispatcher.cpp
  errors.cpp
  expiry_options.cpp
  help.cpp
  key_effects.cpp
  key_spec.cpp
  numbers.cpp
  sampling.cpp
  scan_options.cpp
  generic/expiry_commands.cpp
  generic/key_commands.cpp
  generic/object_commands.cpp
  generic/scan_commands.cpp
  server/admin_commands.cpp
  server/command_description.cpp
  server/connection_commands.cpp
  server/database_commands.cpp
  server/introspection_commands.cpp
  server/transaction_commands.cpp)
target_link_libraries(spillway_commands
  PUBLIC spillway_config spillway_keyspace
  PRIVATE PkgConfig::xxhash spdlog::spdlog)

add_subdirectory(bitmap)
add_subdirectory(geo)
add_subdirectory(hash)
add_subdirectory(hyperloglog)
add_subdirectory(list)
add_subdirectory(set)
add_subdirectory(sort)
add_subdirectory(stream)
add_subdirectory(string)
add_subdirectory(zset)
