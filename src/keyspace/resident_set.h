#pragma once

#include <cstddef>
#include <memory>

#include "keyspace/entry_table.h"
#include "keyspace/generation.h"
#include "keyspace/ledger.h"

namespace spillway {

// Owns the entries that are in memory, and takes each through its life:
//
//   clean --write--> open generation --seal--> sealed --land--> landed --release--> clean
//
// Only a clean entry may leave. So a name with no entry is not part of any unfinished checkpoint,
// and what the store says of it is the truth. For the executor alone.
class ResidentSet {
 public:
  explicit ResidentSet(Ledger& ledger);
  ResidentSet(const ResidentSet&) = delete;
  ResidentSet& operator=(const ResidentSet&) = delete;
  ~ResidentSet();

  const EntryTable& table() const { return table_; }
  Entry* find(const HashedName& name) const {
    const EntryTable::Slot* slot = table_.find(name);
    return slot != nullptr ? slot->entry() : nullptr;
  }

  // Adds what the store holds under a name that has no entry. Null says that it holds nothing.
  Entry& admit(const HashedName& name, const Head* head);
  // Changes the entry at `slot`, or adds one with `prior` if that is null. See Entry::create.
  Entry& write(const HashedName& name, EntryTable::Slot* slot, const Head* head,
               std::size_t value_size, Prior::Kind prior);
  // Changes the size of a live entry's value, if that is all that it takes to `write` it.
  bool resize_if_open(Entry& entry, std::size_t value_size) const {
    if (entry.standing != ledger_.open_generation || !entry.resize(value_size)) return false;
    entry.commit = static_cast<std::uint16_t>(ledger_.open_commit);
    return true;
  }
  // Takes the changes from the `first` on that are `written` out of the open generation, since the
  // store has them. Only for a set that schedules no expiry and is never scanned.
  void forget_changes(std::size_t first, absl::FunctionRef<bool(const Entry&)> written);
  // Of an entry in the open generation. See Generation::schedule.
  void schedule_expiry(const Entry& entry);
  // Of a clean entry.
  void remove(Entry& entry);

  Generation& open() { return *open_; }
  // Null unless a checkpoint of this set is under way.
  Generation* sealed() { return sealed_.get(); }
  // Whether the store may not have this entry yet.
  bool pending(const Entry& entry) const {
    return entry.standing == ledger_.open_generation ||
           (entry.standing != Standing::kClean && sealed_);
  }

  // The last generation must be wholly released. The caller then turns the ledger's generation.
  void seal();
  void land() { landed_ = std::move(sealed_); }
  // Each of these does a slice of its work, and returns true while there is more.
  bool release_some();
  bool defragment_some();
  // After `abandon`, and with nothing sealed.
  bool destroy_some();

  // Gives up the open generation: the set will not be written or sealed again.
  void abandon();

 private:
  void add_to_table(const HashedName& name, Entry* entry);
  void destroy(Entry* entry);
  void count_table();

  Ledger& ledger_;
  EntryTable table_;
  std::size_t table_bytes_ = 0;
  std::unique_ptr<Generation> open_ = std::make_unique<Generation>();
  std::unique_ptr<Generation> sealed_;
  std::unique_ptr<Generation> landed_;
  std::size_t defragment_cursor_ = 0;
  std::size_t destroy_cursor_ = 0;
  bool destroyed_ = false;
};

}  // namespace spillway
