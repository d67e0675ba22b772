#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "keyspace/ledger.h"
#include "keyspace/page_cache.h"
#include "keyspace/resident_set.h"
#include "storage/store/store.h"

namespace spillway {

// A place in the store's expiry records.
struct ExpiryFront {
  UnixMillis due;
  std::string name;
};

// The keys of one database, in memory and in the store together. It knows nothing of time: a key
// that is overdue is still here. For the executor alone; reads throw StorageError.
class Keyspace {
 public:
  Keyspace(KeyspaceId id, KeyCounts stored, Ledger& ledger, PageCache& pages, const Store& store,
           std::uint64_t position_seed);

  KeyspaceId id() const { return id_; }
  const Store& store() const { return store_; }
  std::uint64_t position_seed() const { return position_seed_; }
  const UsageMeter& usage() const { return ledger_.usage; }
  ResidentSet& resident() { return resident_; }

  // Keys in memory, and keys on disk alone. Until it is settled, a key that a blind write replaced
  // is counted in both.
  const KeyCounts& hot() const { return hot_; }
  const KeyCounts& cold() const { return cold_; }
  // Whether only the store can say what this name holds.
  bool is_cold(const HashedName& name) const {
    return cold_.keys > 0 && resident_.find(name) == nullptr && may_be_stored(name);
  }
  // The name must outlive it.
  HeadQuery query(std::string_view name, ValueType expected) const {
    return {id_, {position_of(name, position_seed_), name}, expected};
  }

  // The name's entry, live or not, read from the store if need be. Null means a key that has long
  // been missing.
  Entry* load(const HashedName& name, ValueType expected) {
    Entry* entry = resident_.find(name);
    return entry != nullptr || !may_be_stored(name) ? entry : &read_now(name, expected);
  }
  // Takes in what the store holds under a cold name. Null says that it holds nothing.
  Entry& admit(const HashedName& name, const Head* head);
  // Of a clean entry.
  void spill(Entry& entry);

  // For a walk of the whole store that began after this keyspace was made. Once it has noted every
  // name, the ledger's filter knows all the cold ones.
  void note_stored_name(const HashedName& name) { ledger_.cold_names.add(filter_hash(name)); }
  void note_all_names_noted() { filtered_ = true; }
  const void* filter_block(const HashedName& name) const {
    return ledger_.cold_names.block(filter_hash(name));
  }

  // None of these reads the store. See KeyEditor.
  void assign(const HashedName& name, const Head& head);
  void overwrite(const HashedName& name, const Head& head);
  void erase(const HashedName& name);
  // Leaves its pages alone, for another key to take.
  void vacate(const HashedName& name);
  // The same value with another head, whose bytes are the start of `value_size`.
  Entry& rewrite(const HashedName& name, const Head& head, std::size_t value_size);

  // Blind writes of which it is not yet known what they replaced.
  std::size_t unsettled_open() { return resident_.open().unsettled; }
  bool has_unsettled_sealed() {
    return resident_.sealed() != nullptr && resident_.sealed()->unsettled > 0;
  }
  // No checkpoint of an unsettled generation may be running.
  void settle();

  // Whether the store has, or is about to have, records of this keyspace.
  bool stored() const { return stored_; }
  // Both are for one that is empty, and that a BulkWriter fills. After the first, checkpoints know
  // of it. The second is for when the store has its keys.
  void expect_stored_keys() { stored_ = true; }
  void adopt_stored_keys(const KeyCounts& stored);
  void seal();
  // `replaced` is what the checkpoint found under its blind writes.
  void land(const KeyCounts& replaced);

  // Each stored expiry record before this has been acted on. Nothing if all have.
  std::optional<ExpiryFront> expiry_front;

 private:
  std::uint64_t filter_hash(const HashedName& name) const {
    return name.hash + id_ * 0x9e3779b97f4a7c15;
  }
  // Of a name that has no entry.
  bool may_be_stored(const HashedName& name) const {
    return cold_.keys > 0 && (!filtered_ || ledger_.cold_names.may_contain(filter_hash(name)));
  }
  void settle(Generation& generation);
  Entry& read_now(const HashedName& name, ValueType expected);
  void replace(const HashedName& name, EntryTable::Slot* slot, const Head* head);
  Entry& write(const HashedName& name, EntryTable::Slot* slot, const Head* head,
               std::size_t value_size);

  const KeyspaceId id_;
  Ledger& ledger_;
  PageCache& pages_;
  const Store& store_;
  const std::uint64_t position_seed_;
  ResidentSet resident_;
  KeyCounts hot_;
  KeyCounts cold_;
  bool stored_ = false;
  // Whether the ledger's filter has each of its cold names.
  bool filtered_ = true;
};

}  // namespace spillway
