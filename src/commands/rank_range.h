#pragma once

#include <algorithm>
#include <cstdint>

namespace spillway {

struct RankRange {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

// The elements that LRANGE or ZRANGE would give of `size`. Both ends are included, and a negative
// one counts from the end.
inline RankRange to_rank_range(std::int64_t start, std::int64_t stop, std::uint64_t size) {
  const auto length = static_cast<std::int64_t>(size);
  start = start < 0 ? std::max<std::int64_t>(start + length, 0) : start;
  stop = stop < 0 ? stop + length : std::min(stop, length - 1);
  if (start > stop) return {};
  return {static_cast<std::uint64_t>(start), static_cast<std::uint64_t>(stop - start + 1)};
}

}  // namespace spillway
