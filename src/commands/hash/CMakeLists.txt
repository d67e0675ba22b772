target_sources(spillway_commands PRIVATE
  hash_commands.cpp
  field_expiry_commands.cpp
  field_exchange_commands.cpp)
