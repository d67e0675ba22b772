target_sources(spillway_commands PRIVATE
  stream_commands.cpp
  stream_read_commands.cpp
  stream_group_commands.cpp
  stream_pending_commands.cpp
  stream_info_commands.cpp)
