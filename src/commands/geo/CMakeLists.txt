target_sources(spillway_commands PRIVATE
  geo_commands.cpp
  geo_search_commands.cpp)
