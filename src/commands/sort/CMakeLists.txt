target_sources(spillway_commands PRIVATE
  sort_commands.cpp
  sort_order.cpp
  sort_pattern.cpp
  sort_request.cpp
  sort_source.cpp)
