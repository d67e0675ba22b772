#pragma once

#include <cstdint>

namespace spillway {

// What INFO reports of clients' traffic.
struct TrafficStatistics {
  std::uint64_t connections = 0;
  std::uint64_t rejected_connections = 0;
  std::uint64_t evicted_clients = 0;
  std::uint64_t input_limit_disconnections = 0;
  std::uint64_t output_limit_disconnections = 0;
  std::uint64_t input_bytes = 0;
  std::uint64_t output_bytes = 0;
  // Calls on sockets that have moved bytes.
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  // How often a client had to wait for a checkpoint or the log to catch up.
  std::uint64_t write_pauses = 0;
};

}  // namespace spillway
