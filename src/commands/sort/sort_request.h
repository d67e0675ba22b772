#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "commands/arguments.h"
#include "commands/rank_range.h"
#include "commands/sort/sort_pattern.h"

namespace spillway {

// The options of SORT.
struct SortRequest {
  // The ranks that LIMIT keeps, of `size` in all.
  RankRange range(std::uint64_t size) const;

  bool descending = false;
  bool alpha = false;
  // A BY that names no keys leaves the elements in their own order.
  bool unsorted = false;
  std::optional<SortPattern> by;
  // At least one.
  std::vector<SortPattern> gets;
  std::int64_t offset = 0;
  // Negative for all.
  std::int64_t count = -1;
  // The key for STORE.
  std::optional<std::string_view> destination;
};

// Throws CommandError.
SortRequest parse_sort_request(const Arguments& args, bool may_store, bool may_read_any_key);

}  // namespace spillway
