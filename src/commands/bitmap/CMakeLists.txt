target_sources(spillway_commands PRIVATE
  bitmap_commands.cpp
  bitfield_commands.cpp)
