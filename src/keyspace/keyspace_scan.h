#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "keyspace/keyspace.h"
#include "storage/store/cursors.h"

namespace spillway {

// Puts up to `limit` of the keyspace's pending changes in position order. True once all are.
bool order_pending_changes(Keyspace& keyspace, std::size_t limit);

// Walks a keyspace in position order: the store, overlaid with what is not yet checkpointed. It
// brings nothing into memory. The keyspace must not change while it lives.
class KeyspaceScan {
 public:
  struct Item {
    Position position = 0;
    std::string_view name;
    ValueType type = ValueType::kString;
    Expiry expiry;
    // False for a deleted key, and for a copy of one that is met elsewhere in the walk.
    bool current = false;
  };

  KeyspaceScan(Keyspace& keyspace, Position from, Walk walk);

  bool valid() const { return item_.position != kPositionEnd; }
  // Valid until the next step.
  const Item& item() const { return item_; }
  void next();

 private:
  struct Overlay {
    const Generation* generation = nullptr;
    Generation::Order::const_iterator at;
  };

  void choose_least();

  ResidentSet& resident_;
  HeadCursor stored_;
  std::array<Overlay, 2> overlays_;
  // Null while the item is the store's.
  Overlay* source_ = nullptr;
  Item item_;
};

}  // namespace spillway
