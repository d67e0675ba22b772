target_sources(spillway_commands PRIVATE dump_commands.cpp save_commands.cpp)
