target_sources(spillway_commands PRIVATE
  dump_commands.cpp
  migrate.cpp
  migration_target.cpp
  pin_commands.cpp
  restore.cpp
  save_commands.cpp)
target_link_libraries(spillway_commands PRIVATE spillway_loader spillway_rdb)
