target_sources(spillway_commands PRIVATE
  client_admin_commands.cpp
  client_commands.cpp
  client_description.cpp
  tracking.cpp
  tracking_commands.cpp)
