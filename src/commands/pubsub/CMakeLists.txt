target_sources(spillway_commands PRIVATE channels.cpp pubsub_commands.cpp)
