#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "spillway/fast_random.h"

namespace spillway {

// Draws commands for one client of the model test. Together the clients keep a few megabytes, and
// meet on a few keys.
class RandomCommands {
 public:
  explicit RandomCommands(std::uint64_t seed) : random_(seed) {}

  // A SCAN comes without its cursor and options.
  std::vector<std::string> next();
  // The one that its commands so far have selected.
  std::size_t database() const { return database_; }

 private:
  bool one_in(std::uint64_t cases) { return random_.below(cases) == 0; }
  std::string name();
  std::string name_other_than(const std::string& taken);
  std::string value();
  std::string lifetime_ms();
  std::string other_database();
  std::vector<std::string> rare_command();

  FastRandom random_;
  std::size_t database_ = 0;
};

}  // namespace spillway
