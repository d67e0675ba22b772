#include "keyspace/keyspace.h"

#include <algorithm>
#include <vector>

namespace spillway {

Keyspace::Keyspace(KeyspaceId id, KeyCounts stored, Ledger& ledger, PageCache& pages,
                   const Store& store, std::uint64_t position_seed)
    : id_(id),
      ledger_(ledger),
      pages_(pages),
      store_(store),
      position_seed_(position_seed),
      resident_(ledger) {
  if (stored.keys > 0) adopt_stored_keys(stored);
}

void Keyspace::adopt_stored_keys(const KeyCounts& stored) {
  cold_ = stored;
  stored_ = true;
  filtered_ = false;
  expiry_front = ExpiryFront{UnixMillis::min()};
}

Entry& Keyspace::admit(const HashedName& name, const Head* head) {
  if (head != nullptr) {
    cold_.remove(head->expiry.has_value());
    hot_.add(head->expiry.has_value());
  }
  return resident_.admit(name, head);
}

void Keyspace::spill(Entry& entry) {
  if (entry.live()) {
    filtered_ = filtered_ || cold_.keys == 0;
    note_stored_name(HashedName(entry.name()));
    hot_.remove(entry.expires());
    cold_.add(entry.expires());
    ++ledger_.statistics.spilled_keys;
  }
  resident_.remove(entry);
}

void Keyspace::assign(const HashedName& name, const Head& head) {
  replace(name, resident_.table().find(name), &head);
}

void Keyspace::overwrite(const HashedName& name, const Head& head) {
  EntryTable::Slot* slot = resident_.table().find(name);
  if (slot != nullptr) ledger_.usage.note_write(slot->entry()->usage);
  replace(name, slot, &head);
}

void Keyspace::erase(const HashedName& name) {
  replace(name, resident_.table().find(name), nullptr);
}

void Keyspace::vacate(const HashedName& name) {
  write(name, resident_.table().find(name), nullptr, 0);
}

Entry& Keyspace::rewrite(const HashedName& name, const Head& head, std::size_t value_size) {
  return write(name, resident_.table().find(name), &head, value_size);
}

void Keyspace::settle() {
  if (resident_.sealed() != nullptr) settle(*resident_.sealed());
  settle(resident_.open());
}

void Keyspace::settle(Generation& generation) {
  for (; generation.unsettled > 0; ++generation.first_unsettled) {
    Change& change = generation.changes[generation.first_unsettled];
    if (change.prior.kind != Prior::Kind::kUnknown) continue;
    const HeadQuery key = query(change.entry->name(), ValueType::kString);
    Prior prior;
    store_.read_heads({&key, 1}, [&](std::size_t, const Head& head) {
      prior = Prior::of(head);
      if (head.pages) generation.orphans.push_back(head.pages);
    });
    if (prior.present()) cold_.remove(prior.expires());
    if (prior.present() && &generation == resident_.sealed()) {
      generation.replaced_since_seal.add(prior.expires());
    }
    change.prior = prior;
    --generation.unsettled;
  }
}

void Keyspace::seal() {
  resident_.seal();
  stored_ = stored_ || resident_.sealed() != nullptr;
}

void Keyspace::land(const KeyCounts& replaced) {
  if (resident_.sealed() == nullptr) return;
  cold_ = cold_ - replaced;
  // From here on it falls to the store's records to expire these keys.
  const Expiry earliest = resident_.sealed()->earliest_due();
  if (earliest && (!expiry_front || *earliest <= expiry_front->due)) {
    expiry_front = ExpiryFront{*earliest};
  }
  resident_.land();
}

Entry& Keyspace::read_now(const HashedName& name, ValueType expected) {
  ++ledger_.statistics.blocking_reads;
  const HeadQuery key = query(name.bytes, expected);
  Entry* entry = nullptr;
  store_.read_heads({&key, 1}, [&](std::size_t, const Head& head) { entry = &admit(name, &head); });
  if (entry == nullptr) entry = &admit(name, nullptr);
  ledger_.freshly_read_bytes += entry->block_size();
  return *entry;
}

void Keyspace::replace(const HashedName& name, EntryTable::Slot* slot, const Head* head) {
  const Head old = slot != nullptr && !slot->entry()->simple() ? slot->entry()->head() : Head{};
  const ObjectId object = head != nullptr ? head->pages.object : 0;
  write(name, slot, head, head != nullptr ? head->bytes.size() : 0);
  if (object == old.pages.object) [[likely]] {
    return;
  }
  if (old.pages) pages_.drop(old.type, old.pages);
  if (object != 0) pages_.set_owner(object, id_);
}

Entry& Keyspace::write(const HashedName& name, EntryTable::Slot* slot, const Head* head,
                       std::size_t value_size) {
  Expiry scheduled;
  if (slot != nullptr && slot->entry()->live()) {
    const Entry& old = *slot->entry();
    hot_.remove(old.expires());
    if (old.standing == ledger_.open_generation) scheduled = old.due();
  }
  const bool blind = slot == nullptr && may_be_stored(name);
  Entry& entry = resident_.write(name, slot, head, value_size,
                                 blind ? Prior::Kind::kUnknown : Prior::Kind::kAbsent);
  if (entry.live()) hot_.add(entry.expires());
  if (const Expiry due = entry.due(); due && (!scheduled || due < scheduled)) {
    resident_.schedule_expiry(entry);
  }
  return entry;
}

}  // namespace spillway
