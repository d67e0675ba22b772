target_sources(spillway_commands PRIVATE
  bitfield_commands.cpp
  bitmap_commands.cpp
  bitop.cpp)
