#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "commands/geo/area.h"
#include "keyspace/unit.h"
#include "values/zset/sorted_set.h"

namespace spillway::geo {

// Matches at equal distances stay as they were found.
enum class Order : std::uint8_t { kAsFound, kNearestFirst, kFarthestFirst };

struct Search {
  Point center;
  Shape shape;
  Order order = Order::kAsFound;
  // The most matches to visit: the first in `order`, or with `any` the first that are found.
  std::optional<std::uint64_t> count;
  bool any = false;
};

struct Match {
  std::string_view member;
  double score = 0;
  double distance_meters = 0;
};

// In bounded memory, however many there are.
void visit_matches(Unit& unit, const SortedSet& places, const Search& search,
                   absl::FunctionRef<void(const Match&)> visit);

}  // namespace spillway::geo
