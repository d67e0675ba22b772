#include "keyspace/keyspace_scan.h"

#include <limits>

namespace spillway {

bool order_pending_changes(Keyspace& keyspace, std::size_t limit) {
  Generation* sealed = keyspace.resident().sealed();
  return (sealed == nullptr || sealed->extend_order(keyspace.position_seed(), limit)) &&
         keyspace.resident().open().extend_order(keyspace.position_seed(), limit);
}

KeyspaceScan::KeyspaceScan(Keyspace& keyspace, Position from, Walk walk)
    : resident_(keyspace.resident()),
      stored_(Snapshot(keyspace.store()), keyspace.id(), {.position = from}, walk),
      overlays_{Overlay{&resident_.open()}, Overlay{resident_.sealed()}} {
  order_pending_changes(keyspace, std::numeric_limits<std::size_t>::max());
  for (Overlay& overlay : overlays_) {
    if (overlay.generation != nullptr && overlay.generation->changes.empty()) overlay = {};
    if (overlay.generation != nullptr)
      overlay.at = overlay.generation->order().lower_bound({from, 0});
  }
  choose_least();
}

void KeyspaceScan::next() {
  if (source_ != nullptr) {
    ++source_->at;
  } else {
    stored_.next();
  }
  choose_least();
}

void KeyspaceScan::choose_least() {
  source_ = nullptr;
  item_.position = stored_.valid() ? stored_.key().position : kPositionEnd;
  bool overlaid = false;
  for (Overlay& overlay : overlays_) {
    if (overlay.generation == nullptr) continue;
    overlaid = true;
    if (overlay.at == overlay.generation->order().end() || overlay.at->first >= item_.position) {
      continue;
    }
    source_ = &overlay;
    item_.position = overlay.at->first;
  }

  if (source_ != nullptr) {
    const Entry& entry = *source_->generation->changes[source_->at->second].entry;
    item_ = {item_.position, entry.name(), entry.type(), entry.expiry(),
             entry.live() && entry.standing != Standing::kReplaced};
  } else if (stored_.valid()) {
    const std::string_view name = stored_.key().name;
    const Entry* entry = overlaid ? resident_.find(HashedName(name)) : nullptr;
    const Head head = stored_.head();
    item_ = {item_.position, name, head.type, head.expiry,
             entry == nullptr || !resident_.pending(*entry)};
  }
}

}  // namespace spillway
