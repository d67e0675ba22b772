target_sources(spillway_commands PRIVATE
  field_arguments.cpp
  field_effects.cpp
  field_exchange_commands.cpp
  field_expiry_commands.cpp
  field_listing.cpp
  hash_commands.cpp)
