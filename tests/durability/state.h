#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "durability/simulated_server.h"

namespace spillway {

// All that clients can read from a server at one moment, as hashes. It knows when each part
// expires, so it also says what they would read later.
class State {
 public:
  static constexpr std::size_t kDatabases = 3;

  explicit State(std::int64_t unix_ms) : now_ms(unix_ms) {}

  void read_everything(SimulatedServer& server);
  void read_key(SimulatedServer& server, std::size_t database, const std::string& name);
  void read_functions(SimulatedServer& server);

  static std::string label(std::size_t database, const std::string& name);
  // The labels of the keys in which the two differ, as of the other's time.
  std::vector<std::string> differences(const State& later) const;

  std::int64_t now_ms;

 private:
  // For each time of expiry, the sum of the hashes of the parts that have it.
  using Value = std::map<std::int64_t, std::uint64_t>;

  std::uint64_t digest(const std::string& label, std::int64_t unix_ms) const;

  std::map<std::string, Value> values_;
};

}  // namespace spillway
