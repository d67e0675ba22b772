#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tools/spillway/report.h"

namespace spillway::tool {

// Counts and bytes by name, in bounded memory. Once there are too many names, the lighter half go
// into a rest, so the rows of names that come again later are too low.
class Tally {
 public:
  static constexpr std::size_t kNamesMax = 100'000;

  void add(std::string_view name, std::uint64_t bytes);

  bool empty() const { return by_name_.empty(); }
  bool exact() const { return rest_.count == 0; }
  // The heaviest names, and then "(other)" if there are more.
  Table table(std::string name_column, std::string count_column,
              std::uint64_t rows_max = 1000) const;

 private:
  struct Sum {
    void add(const Sum& other) {
      count += other.count;
      bytes += other.bytes;
    }

    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
  };

  void drop_lighter_half();

  absl::flat_hash_map<std::string, Sum> by_name_;
  Sum rest_;
};

}  // namespace spillway::tool
