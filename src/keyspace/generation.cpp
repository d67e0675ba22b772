#include "keyspace/generation.h"

namespace spillway {

Expiry Generation::earliest_due() const {
  if (schedule_.empty()) return std::nullopt;
  return schedule_.top().first;
}

const Entry* Generation::take_overdue(UnixMillis now) {
  while (!schedule_.empty() && schedule_.top().first < now) {
    const Entry& entry = *changes[schedule_.top().second].entry;
    schedule_.pop();
    if (entry.standing == Standing::kReplaced || !entry.expires()) continue;
    if (*entry.expiry() < now) return &entry;
    schedule(entry);
  }
  return nullptr;
}

bool Generation::extend_order(std::uint64_t position_seed, std::size_t limit) {
  for (; order_.size() < changes.size() && limit > 0; --limit) {
    const auto change = static_cast<std::uint32_t>(order_.size());
    order_.emplace(position_of(changes[change].entry->name(), position_seed), change);
  }
  return order_.size() == changes.size();
}

}  // namespace spillway
