#include "values/stream/progress.h"

#include <limits>

namespace spillway::streams {
namespace {

bool has_gaps_from(Id id, const State& state) {
  return state.max_deleted_id != kZeroId && state.max_deleted_id >= id;
}

std::optional<std::uint64_t> entries_added_up_to(Id id, const State& state) {
  if (state.entries_added == 0) return 0;
  if (id > state.last_id) return std::nullopt;
  if (state.length == 0) return state.entries_added;
  if (id != kZeroId && id < state.max_deleted_id) return std::nullopt;
  if (id == state.last_id) return state.entries_added;
  if (id > state.first_id || has_gaps_from(state.first_id, state)) return std::nullopt;
  return state.entries_added - state.length + (id == state.first_id ? 1 : 0);
}

}  // namespace

void advance(Position& position, Id id, const State& state) {
  if (position.entries_read && position.last_id >= state.first_id &&
      !has_gaps_from(position.last_id, state)) {
    ++*position.entries_read;
  } else if (state.entries_added > 0) {
    position.entries_read = entries_added_up_to(id, state);
  }
  // XSETID can start the counts anywhere, and the log must be able to hold this one.
  if (position.entries_read > std::uint64_t{std::numeric_limits<std::int64_t>::max()}) {
    position.entries_read.reset();
  }
  position.last_id = id;
}

std::optional<std::int64_t> lag(const Position& position, const State& state) {
  if (state.entries_added == 0 || state.length == 0) return 0;
  if (position.last_id < state.first_id && !has_gaps_from(state.first_id, state)) {
    return static_cast<std::int64_t>(state.length);
  }
  const bool counted = position.entries_read && !has_gaps_from(position.last_id, state);
  const std::optional<std::uint64_t> read =
      counted ? position.entries_read : entries_added_up_to(position.last_id, state);
  if (!read) return std::nullopt;
  return static_cast<std::int64_t>(state.entries_added - *read);
}

}  // namespace spillway::streams
