#include "keyspace/databases.h"

#include <absl/container/inlined_vector.h>
#include <fmt/core.h>

#include <algorithm>

namespace spillway {

Databases::Databases(Store& store, const StoreState& state, const Settings& settings)
    : libraries(state.libraries),
      replication(state.replication),
      store_(store),
      lineage_(state.lineage),
      position_seed_(state.position_seed),
      next_keyspace_(state.next_keyspace),
      pages_(ledger_, store, state.next_object),
      databases_(2 * std::size_t{settings.databases}),
      dropped_(state.staged) {
  configure(settings);
  for (const StoredDatabase& stored : state.databases) {
    if (stored.counts.keys == 0) continue;
    if (stored.index >= size()) {
      throw StorageError(fmt::format("database {} holds keys: set `databases` to {} or more",
                                     stored.index, stored.index + 1));
    }
    create(stored.index, stored.keyspace, stored.counts);
  }
}

KeyCounts Databases::hot() const {
  KeyCounts total;
  for (const std::uint32_t index : in_use_) total = total + databases_[index].keyspace->hot();
  return total;
}

KeyCounts Databases::cold() const {
  KeyCounts total;
  for (const std::uint32_t index : in_use_) total = total + databases_[index].keyspace->cold();
  return total;
}

std::optional<std::uint32_t> Databases::index_of(KeyspaceId keyspace) const {
  for (const std::uint32_t index : in_use_) {
    if (databases_[index].keyspace->id() == keyspace) return index;
  }
  return std::nullopt;
}

void Databases::flush(std::uint32_t index) {
  Database& database = databases_[index];
  if (!database.keyspace) return;
  database.replaced_in = open_commit();
  database.keyspace->resident().abandon();
  pages_.note_flush(database.keyspace->id());
  if (database.keyspace->stored()) dropped_.push_back(database.keyspace->id());
  flushed_.push_back(std::move(database.keyspace));
  std::erase(in_use_, index);
  if (cold().keys == 0) ledger_.cold_names.clear();
}

void Databases::swap(std::uint32_t first, std::uint32_t second) {
  for (const std::uint32_t index : {first, second}) {
    at(index);
    databases_[index].replaced_in = open_commit();
  }
  databases_[first].keyspace.swap(databases_[second].keyspace);
}

Checkpoint Databases::seal() {
  while (releasing_) tidy_some();
  Checkpoint checkpoint{.state = {.lineage = lineage_,
                                  .position_seed = position_seed_,
                                  .next_keyspace = next_keyspace_,
                                  .next_object = pages_.next_object(),
                                  .libraries = libraries,
                                  .replication = replication},
                        .dropped = std::exchange(dropped_, {}),
                        .pages = pages_.seal()};
  for (const std::uint32_t index : in_use_) {
    Keyspace& keyspace = at(index);
    keyspace.seal();
    if (!keyspace.stored()) continue;
    if (index < size()) {
      checkpoint.state.databases.push_back(
          {index, keyspace.id(), keyspace.hot() + keyspace.cold()});
    } else {
      checkpoint.state.staged.push_back(keyspace.id());
    }
    if (const Generation* sealed = keyspace.resident().sealed()) {
      checkpoint.parts.push_back({keyspace.id(), sealed});
    }
  }
  std::ranges::sort(checkpoint.parts, {}, &Checkpoint::Part::keyspace);
  ledger_.open_generation = ledger_.open_generation == Standing::kEvenGeneration
                                ? Standing::kOddGeneration
                                : Standing::kEvenGeneration;
  ledger_.edited_keys = ledger_.page_visits = 0;
  ++seals_;
  return checkpoint;
}

void Databases::land(const Checkpoint& checkpoint) {
  for (const Checkpoint::Part& part : checkpoint.parts) {
    if (const auto index = index_of(part.keyspace)) at(*index).land(part.replaced);
  }
  for (const std::unique_ptr<Keyspace>& keyspace : flushed_) keyspace->land({});
  pages_.land(checkpoint.pages);
  ++landings_;
  releasing_ = true;
}

bool Databases::tidy_some() {
  if (releasing_) {
    releasing_ =
        pages_.resident().release_some() || std::ranges::any_of(in_use_, [&](std::uint32_t index) {
          return at(index).resident().release_some();
        });
    return true;
  }
  // From the back, since only the oldest can be part of the checkpoint under way.
  for (auto keyspace = flushed_.rbegin(); keyspace != flushed_.rend(); ++keyspace) {
    ResidentSet& resident = (*keyspace)->resident();
    if (resident.sealed() != nullptr) continue;
    if (!resident.destroy_some()) flushed_.erase(std::next(keyspace).base());
    return true;
  }
  return pages_.purge_some();
}

bool Databases::defragment_some() {
  if (defragmenting_ >= in_use_.size()) {
    if (pages_.resident().defragment_some()) return true;
    defragmenting_ = 0;
    return false;
  }
  if (!at(in_use_[defragmenting_]).resident().defragment_some()) ++defragmenting_;
  return true;
}

void Databases::configure(const Settings& settings) {
  ledger_.usage.configure(settings);
  spiller_.configure(settings);
}

bool Databases::spill(std::size_t bytes) {
  const std::size_t before = ledger_.resident_bytes;
  const std::size_t goal = std::max(resident_limit_, before - std::min(before, bytes));
  while (ledger_.resident_bytes > goal && tidy_some()) {
  }
  ledger_.spills += ledger_.resident_bytes > goal ? 1 : 0;
  absl::InlinedVector<Keyspace*, 16> keyspaces;
  for (const std::uint32_t index : in_use_) keyspaces.push_back(&at(index));
  spiller_.spill(keyspaces, pages_, ledger_, goal);
  return ledger_.resident_bytes < before;
}

void Databases::spill_pages_after_reads() {
  // What spilling between commands may leave, and a little: keys then get their share of it.
  constexpr std::size_t kExcessBytesMax = 2 * kMiB;
  if (ledger_.freshly_read_bytes < 64 * kKiB || excess_bytes() <= kExcessBytesMax) return;
  const std::size_t bytes = std::min(excess_bytes(), std::exchange(ledger_.freshly_read_bytes, 0));
  const std::size_t goal = ledger_.resident_bytes - bytes;
  // A long walk reuses its own memory. Pushing out pages of other sizes would leave holes.
  pages_.spill_passed(goal, resident_limit_ / 32);
  spiller_.spill({}, pages_, ledger_, goal);
}

void Databases::make_room_to_build(bool may_fail) {
  try {
    if (pages_.added_bytes() >= resident_limit_ / 16 && excess_bytes() > 0) pages_.write_early();
  } catch (const StorageError&) {
    if (may_fail) throw;
  }
  spill_pages_after_reads();
}

void Databases::spill_everything() {
  ensure(seals_ == landings_, "spilling while a checkpoint is under way");
  while (tidy_some()) {
  }
  const auto spill_all = [](auto& owner) {
    std::vector<Entry*> clean;
    std::size_t cursor = 0;
    do {
      cursor = owner.resident().table().visit_segment(cursor, [&](const EntryTable::Slot& slot) {
        if (slot.entry()->standing == Standing::kClean) clean.push_back(slot.entry());
      });
    } while (cursor != 0);
    for (Entry* entry : clean) owner.spill(*entry);
  };
  for (const std::uint32_t index : in_use_) spill_all(at(index));
  spill_all(pages_);
}

Keyspace& Databases::create(std::uint32_t index, KeyspaceId id, KeyCounts stored) {
  databases_[index].keyspace =
      std::make_unique<Keyspace>(id, stored, ledger_, pages_, store_, position_seed_);
  in_use_.insert(std::ranges::lower_bound(in_use_, index), index);
  return *databases_[index].keyspace;
}

}  // namespace spillway
