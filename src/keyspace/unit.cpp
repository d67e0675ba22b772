#include "keyspace/unit.h"

#include <array>
#include <limits>
#include <vector>

#include "keyspace/keyspace_scan.h"
#include "keyspace/replacement.h"

namespace spillway {

Key Unit::find(std::uint32_t database, std::string_view name, Lookup lookup, ValueType expected) {
  Ledger& ledger = databases_.ledger();
  Keyspace& keyspace = databases_.at(database);
  const HashedName hashed(name);
  Entry* entry = keyspace.load(hashed, expected);
  ++ledger.statistics.lookups;

  depend_on(databases_.replaced_in(database));
  if (entry != nullptr && entry->standing != Standing::kClean) {
    // The newest commit with these low bits: the right one, or else a later one.
    depend_on(ledger.open_commit - static_cast<std::uint16_t>(ledger.open_commit - entry->commit));
  }
  if (entry != nullptr && !entry->live()) entry = nullptr;
  if (entry != nullptr && hides_overdue_) [[unlikely]] {
    if (overdue(entry->expiry())) entry = nullptr;
  } else if (entry != nullptr && overdue(entry->due())) [[unlikely]] {
    constexpr std::size_t kFieldsAtOnce = 1024;
    expire_some(
        {*this, keyspace, database, hashed, entry},
        may_retry_ && edits_ == 0 ? kFieldsAtOnce : std::numeric_limits<std::size_t>::max());
    entry = keyspace.resident().find(hashed);
    if (overdue(entry->due())) throw OverdueFields();
    if (!entry->live()) entry = nullptr;
  }

  if (lookup == Lookup::kRead || lookup == Lookup::kInspect) {
    ++(entry != nullptr ? ledger.statistics.hits : ledger.statistics.misses);
    ++(entry != nullptr ? hits_ : misses_);
    if (entry == nullptr && wants(EventClass::kMiss)) [[unlikely]] {
      notify({EventClass::kMiss, "keymiss", database, name});
      // If it ran again, it would announce the miss again.
      may_retry_ = false;
    }
  }
  if (entry != nullptr && !leaves_usage) {
    if (lookup == Lookup::kRead) ledger.usage.note_read(entry->usage);
    if (lookup == Lookup::kWrite) ledger.usage.note_write(entry->usage);
  }
  return {*this, keyspace, database, hashed, entry};
}

void Unit::uncount() {
  databases_.ledger().statistics.hits -= std::exchange(hits_, 0);
  databases_.ledger().statistics.misses -= std::exchange(misses_, 0);
}

FastRandom& Unit::random() {
  end_rehearsal();
  if (!random_seed)
    random_seed = databases_.random().below(std::numeric_limits<std::uint64_t>::max());
  // Mixed, or it would only repeat the numbers that the next seeds come from.
  if (!random_) random_.emplace(hash_bytes({}, *random_seed));
  return *random_;
}

void Unit::overwrite(std::uint32_t database, std::string_view name, const Head& head) {
  if (wants(kReplacementEvents)) [[unlikely]] {
    const Key key = find(database, name, Lookup::kWrite, head.type);
    const std::optional<ValueType> before = type_held(key);
    key.edit().assign(head);
    return announce_overwrite(*this, key, before, head.type);
  }
  note_edit();
  watches().note_change(database, name);
  databases_.at(database).overwrite(HashedName(name), head);
}

std::uint64_t Unit::count_keys(std::uint32_t database) {
  depend_on_everything();
  if (!std::ranges::binary_search(databases_.in_use(), database)) return 0;
  Keyspace& keyspace = databases_.at(database);
  if (keyspace.has_unsettled_sealed()) databases_.await_checkpoint();
  keyspace.settle();
  return keyspace.hot().keys + keyspace.cold().keys;
}

std::uint64_t Unit::scan(std::uint32_t database, std::uint64_t cursor, std::uint64_t count,
                         absl::FunctionRef<void(std::string_view, ValueType)> visit) {
  // How many deleted or overdue keys one call passes over, beyond its count.
  constexpr std::uint64_t kPassedMax = 4096;
  constexpr std::uint64_t kLongWalkKeys = 4096;
  if (cursor >= kPositionEnd) return 0;
  std::uint64_t visited = 0;
  std::uint64_t passed = 0;
  Position last = cursor;
  for (KeyspaceScan keys(whole_keyspace(database), cursor,
                         count >= kLongWalkKeys ? Walk::kLong : Walk::kShort);
       keys.valid(); keys.next()) {
    const KeyspaceScan::Item& key = keys.item();
    const bool live = key.current && !overdue(key.expiry);
    const bool enough =
        live ? visited >= count : passed > kPassedMax && passed - kPassedMax > count;
    // The keys of one position stay together, since the cursor cannot tell them apart.
    if (enough && key.position > last) return key.position;
    if (live) last = key.position;
    ++(live ? visited : passed);
    if (live) visit(key.name, key.type);
  }
  return 0;
}

void Unit::visit_keys(std::uint32_t database,
                      absl::FunctionRef<void(std::string_view, ValueType)> visit) {
  Keyspace& keyspace = whole_keyspace(database);
  if (keyspace.cold().keys > 0) {
    scan(database, 0, std::numeric_limits<std::uint64_t>::max(), visit);
    return;
  }
  std::size_t cursor = 0;
  do {
    cursor = keyspace.resident().table().visit_segment(cursor, [&](const EntryTable::Slot& slot) {
      const Entry& entry = *slot.entry();
      if (entry.live() && !overdue(entry.expiry())) visit(entry.name(), entry.type());
    });
  } while (cursor != 0);
}

std::optional<std::string> Unit::random_key(std::uint32_t database) {
  // If these all meet deleted or overdue keys, a walk finds the live ones.
  constexpr int kDrawsMax = 32;
  Keyspace& keyspace = whole_keyspace(database);
  FastRandom& random = databases_.random();
  for (int draw = 0; draw < kDrawsMax && keyspace.cold().keys == 0; ++draw) {
    std::array<Entry*, 8> neighbours{};
    const std::size_t found = keyspace.resident().table().sample(random, neighbours);
    const Entry* entry = neighbours[random.below(found)];
    if (entry != nullptr && entry->live() && !overdue(entry->expiry()))
      return std::string(entry->name());
  }
  return random_key_by_position(keyspace);
}

std::optional<std::string> Unit::random_key_by_position(Keyspace& keyspace) {
  // Taking one of a few neighbours evens out the gaps between positions.
  constexpr std::size_t kNeighbours = 16;
  constexpr Position kSlotPositions = Position{1} << kPositionHashBits;
  FastRandom& random = databases_.random();
  std::vector<std::string> names;
  Position last = 0;
  const auto gather = [&](Position from, Position end) {
    for (KeyspaceScan keys(keyspace, from, Walk::kShort);
         keys.item().position < end && names.size() < kNeighbours; keys.next()) {
      if (!keys.item().current || overdue(keys.item().expiry)) continue;
      last = keys.item().position;
      names.emplace_back(keys.item().name);
    }
  };
  const auto gather_around = [&](Position start, Position size) {
    names.clear();
    const Position middle = start + random.below(size);
    gather(middle, start + size);
    if (names.size() < kNeighbours) gather(start, middle);
  };

  gather_around(0, kPositionEnd);
  if (names.empty()) return std::nullopt;
  // Hash tags can crowd a slot, and then nearly every draw lands just before its first keys.
  const std::size_t choice = random.below(names.size());
  const Position chosen = position_of(names[choice], keyspace.position_seed());
  if (names.size() < kNeighbours || chosen / kSlotPositions != last / kSlotPositions) {
    return names[choice];
  }
  gather_around(chosen - chosen % kSlotPositions, kSlotPositions);
  return names[random.below(names.size())];
}

void Unit::note_replacement() {
  if (watches().observer != nullptr) watches().observer->note_replacement();
}

void Unit::flush(std::uint32_t database) {
  const std::vector<std::string> changed = watched_keys(database, database);
  note_edit();
  for (const std::string& name : changed) watches().note_indirect_change(database, name);
  databases_.flush(database);
}

void Unit::swap_databases(std::uint32_t first, std::uint32_t second) {
  std::vector<std::pair<std::uint32_t, std::string>> changed;
  for (const std::uint32_t watched : {first, second}) {
    for (const std::uint32_t holder : {first, second}) {
      for (std::string& name : watched_keys(watched, holder))
        changed.emplace_back(watched, std::move(name));
    }
  }
  note_edit();
  for (const auto& [database, name] : changed) watches().note_indirect_change(database, name);
  databases_.swap(first, second);
}

std::vector<std::string> Unit::watched_keys(std::uint32_t watched, std::uint32_t holder) {
  std::vector<std::string> names = watches().names_in(watched);
  std::erase_if(names, [&](const std::string& name) {
    release_keys();
    return !find(holder, name, Lookup::kPeek).exists();
  });
  return names;
}

Keyspace& Unit::whole_keyspace(std::uint32_t database) {
  depend_on_everything();
  return databases_.at(database);
}

}  // namespace spillway
