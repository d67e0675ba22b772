#pragma once

#include <cstdint>
#include <limits>

#include "storage/store/store_state.h"

// What recovery takes, in seconds. The figures are rounded up from a two-core machine with an SSD.
namespace spillway::replay_cost {

constexpr double kCommand = 0.3e-6;
constexpr double kLogByte = 0.5e-9;
constexpr double kPageVisit = 0.1e-6;
// Reading one key or page that a command edits.
constexpr double kRead = 6e-6;

// Reading the whole store into memory, after which replay needs no further read.
inline double of_warming(const StoreState& state, std::uint64_t store_bytes,
                         std::uint64_t resident_limit) {
  constexpr double kKey = 0.5e-6;
  constexpr double kStoreByte = 2e-9;
  constexpr std::uint64_t kResidentBytesPerKey = 48;
  std::uint64_t keys = 0;
  for (const StoredDatabase& database : state.databases) keys += database.counts.keys;
  if (store_bytes + keys * kResidentBytesPerKey > resident_limit / 2) {
    return std::numeric_limits<double>::infinity();
  }
  return static_cast<double>(keys) * kKey + static_cast<double>(store_bytes) * kStoreByte;
}

}  // namespace spillway::replay_cost
