#pragma once

#include <absl/container/btree_set.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "keyspace/entry.h"
#include "storage/store/store_state.h"

namespace spillway {

// What the store holds under a name once every earlier generation is in it: what a checkpoint must
// delete, and take off the counts.
struct Prior {
  enum class Kind : std::uint8_t { kUnknown, kAbsent, kLasting, kExpiring };

  static Prior of(const Head& head) {
    return {head.expiry ? Kind::kExpiring : Kind::kLasting, head.type, head.simple(),
            head.due().has_value(), head.due().value_or(UnixMillis())};
  }
  bool present() const { return kind >= Kind::kLasting; }
  bool expires() const { return kind == Kind::kExpiring; }
  Expiry due() const { return has_due ? Expiry(due_at) : std::nullopt; }

  Kind kind = Kind::kAbsent;
  ValueType type = ValueType::kString;
  bool simple = true;
  bool has_due = false;
  UnixMillis due_at;
};

struct Change {
  Entry* entry = nullptr;
  Prior prior;
};

// The entries of one keyspace that changed between two seals. Once it is sealed the checkpointer
// reads `changes`, which then stays as it is; the rest is the executor's.
class Generation {
 public:
  using Order = absl::btree_set<std::pair<Position, std::uint32_t>>;

  std::deque<Change> changes;
  // The memory that they hold.
  std::size_t bytes = 0;
  // How many have an unknown prior.
  std::size_t unsettled = 0;
  // None before this one has.
  std::size_t first_unsettled = 0;
  // What the executor found under blind writes after the seal, which only a failed checkpoint
  // leaves to it.
  KeyCounts replaced_since_seal;
  // The objects that the executor found under blind writes, before the seal or after.
  std::vector<PageSet> orphans;

  // Each entry that is ever due must have been scheduled for that time or an earlier one.
  void schedule(const Entry& entry) { schedule_.emplace(*entry.due(), entry.change); }
  Expiry earliest_due() const;
  // An entry in the table that was due before `now`, which the caller must then act on.
  Entry* find_overdue(UnixMillis now);

  // The changes in position order. It is brought up to date only when a scan asks.
  const Order& order() const { return order_; }
  // Adds about `limit` changes to it. True if none is left out.
  bool extend_order(std::uint64_t position_seed, std::size_t limit);

 private:
  using Due = std::pair<UnixMillis, std::uint32_t>;

  std::priority_queue<Due, std::deque<Due>, std::greater<>> schedule_;
  Order order_;
  std::size_t changes_at_last_extension_ = 0;
};

}  // namespace spillway
