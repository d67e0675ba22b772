target_sources(spillway_commands PRIVATE channels.cpp keyspace_events.cpp pubsub_commands.cpp)
