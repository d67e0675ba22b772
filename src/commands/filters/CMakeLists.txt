target_sources(spillway_commands PRIVATE
  bloom_commands.cpp
  chunk_transfer.cpp
  count_min_commands.cpp
  cuckoo_commands.cpp
  filter_requests.cpp
  module_commands.cpp
  top_k_commands.cpp)
