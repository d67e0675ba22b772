target_sources(spillway_commands PRIVATE
  area.cpp
  geo_commands.cpp
  geo_search_commands.cpp
  geo_text.cpp
  geohash.cpp
  search.cpp
  search_request.cpp)
