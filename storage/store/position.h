#pragma once

#include <cstdint>
#include <string_view>

namespace spillway {

// Names the contents of a database. FLUSHDB and SWAPDB change which one a database has.
// None is ever used twice.
using KeyspaceId = std::uint64_t;

// Where a key sorts in its keyspace: its cluster slot, then a seeded hash. It is SCAN's cursor.
using Position = std::uint64_t;

constexpr int kPositionHashBits = 34;
constexpr Position kPositionEnd = Position{1} << (14 + kPositionHashBits);

Position position_of(std::string_view name, std::uint64_t seed);

// A key's name with its position. These sort as the store does.
struct PlacedName {
  Position position = 0;
  std::string_view name;

  auto operator<=>(const PlacedName&) const = default;
};

}  // namespace spillway
