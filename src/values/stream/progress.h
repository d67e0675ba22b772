#pragma once

#include <cstdint>
#include <optional>

#include "values/stream/stream.h"

// How far a group has read. Like Redis, it counts from the state alone, and gives up where
// deletions make that impossible.
namespace spillway::streams {

struct Position {
  Id last_id;
  // Of all that were ever added.
  std::optional<std::uint64_t> entries_read;
};

// Moves on to the next entry, which is `id`.
void advance(Position& position, Id id, const State& state);

// The entries still to be delivered.
std::optional<std::int64_t> lag(const Position& position, const State& state);

}  // namespace spillway::streams
