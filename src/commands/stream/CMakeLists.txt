target_sources(spillway_commands PRIVATE
  add_options.cpp
  claiming.cpp
  deleting.cpp
  group_read.cpp
  recipient.cpp
  stream_arguments.cpp
  stream_commands.cpp
  stream_group_commands.cpp
  stream_info_commands.cpp
  stream_pending_commands.cpp
  stream_read_commands.cpp
  stream_replies.cpp
  tokens.cpp)
