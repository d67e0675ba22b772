#include "keyspace/generation.h"

#include <algorithm>

namespace spillway {

Expiry Generation::earliest_due() const {
  if (schedule_.empty()) return std::nullopt;
  return schedule_.top().first;
}

Entry* Generation::find_overdue(UnixMillis now) {
  while (!schedule_.empty() && schedule_.top().first < now) {
    Entry& entry = *changes[schedule_.top().second].entry;
    const Expiry due = entry.standing != Standing::kReplaced ? entry.due() : std::nullopt;
    if (due && *due < now) return &entry;
    schedule_.pop();
    if (due) schedule(entry);
  }
  return nullptr;
}

bool Generation::extend_order(std::uint64_t position_seed, std::size_t limit) {
  // Changes that arrived since the last call come on top, or a scan might never catch up.
  const std::size_t arrived =
      changes.size() - std::exchange(changes_at_last_extension_, changes.size());
  if (!order_.empty() && limit < changes.size()) limit += std::min(arrived, 8 * limit);
  for (; order_.size() < changes.size() && limit > 0; --limit) {
    const auto change = static_cast<std::uint32_t>(order_.size());
    order_.emplace(position_of(changes[change].entry->name(), position_seed), change);
  }
  return order_.size() == changes.size();
}

}  // namespace spillway
