#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "keyspace/checkpoint.h"
#include "keyspace/events.h"
#include "keyspace/keyspace.h"
#include "keyspace/ledger.h"
#include "keyspace/page_cache.h"
#include "keyspace/spiller.h"
#include "keyspace/watches.h"
#include "spillway/byte_buffer.h"

namespace spillway {

// What a read on another thread takes along, to learn afterwards if its result still holds. A key
// that was changed meanwhile has an entry, unless its checkpoint has landed and it has spilled.
struct ReadTicket {
  // The result holds for names without an entry until more than this many checkpoints have landed.
  std::uint64_t landings_max = 0;
  // And only until pages are next written early, after which they too can spill.
  std::uint64_t early_writes = 0;
};

// The numbered databases, and the keyspace that each one has now. For the executor alone.
class Databases {
 public:
  // Throws StorageError if `state` has keys in a database that the settings leave out.
  Databases(Store& store, const StoreState& state, const Settings& settings);

  Ledger& ledger() { return ledger_; }
  PageCache& pages() { return pages_; }
  Watches& watches() { return watches_; }
  FastRandom& random() { return random_; }
  CommitNumber open_commit() const { return ledger_.open_commit; }

  // Null until recovery has ended.
  EventSink* events = nullptr;
  Libraries libraries;
  // For the next seal.
  ReplicationPoint replication;

  // As many again follow these, which no client sees: a full sync *stages* its data there.
  std::size_t size() const { return databases_.size() / 2; }
  Keyspace& at(std::uint32_t index) {
    const std::unique_ptr<Keyspace>& keyspace = databases_[index].keyspace;
    return keyspace ? *keyspace : create(index, next_keyspace_++, {});
  }
  // The commit of its last flush or swap, which every answer about it depends on.
  CommitNumber replaced_in(std::uint32_t index) const { return databases_[index].replaced_in; }
  // The databases that may hold anything, staged ones too, in rising order.
  std::span<const std::uint32_t> in_use() const { return in_use_; }
  // Over all databases. See Keyspace.
  KeyCounts hot() const;
  KeyCounts cold() const;
  // Nothing if the keyspace has been flushed.
  std::optional<std::uint32_t> index_of(KeyspaceId keyspace) const;

  void flush(std::uint32_t index);
  void swap(std::uint32_t first, std::uint32_t second);
  bool has_staged() const { return !in_use_.empty() && in_use_.back() >= size(); }
  void drop_staged() {
    while (has_staged()) flush(in_use_.back());
  }

  // For names that have no entry now, and so are in no checkpoint that is already sealed.
  ReadTicket ticket_for_cold_names() const { return {seals_, pages_.early_writes()}; }
  ReadTicket ticket_for_any_names() const { return {landings_, pages_.early_writes()}; }
  bool holds(ReadTicket ticket) const {
    return landings_ <= ticket.landings_max && pages_.early_writes() == ticket.early_writes;
  }

  // Some changes are not logged, such as the scratch work of a command that only reads.
  bool has_changes() const {
    return ledger_.dirty_bytes > 0 || !dropped_.empty() || pages_.has_dropped_objects();
  }
  // Between two units, once the last checkpoint has landed. The log position is left to the caller.
  Checkpoint seal();
  void land(const Checkpoint& checkpoint);
  // How to wait until the checkpoint under way has landed or failed.
  std::function<void()> await_checkpoint;

  // Whether the last checkpoint's entries are still being marked clean, which `seal` would finish.
  bool releasing() const { return releasing_; }
  // Does a slice of what landings and flushes leave to do. False if there was nothing.
  bool tidy_some();
  // Moves a slice of the entries to fuller pages. False when it has been through them all.
  bool defragment_some();

  void configure(const Settings& settings);
  // The most that entries and tables should take.
  void set_resident_limit(std::size_t bytes) { resident_limit_ = bytes; }
  std::size_t resident_limit() const { return resident_limit_; }
  std::size_t excess_bytes() const {
    return ledger_.resident_bytes - std::min(ledger_.resident_bytes, resident_limit_);
  }
  bool nearly_full() const {
    return ledger_.resident_bytes > resident_limit_ - resident_limit_ / 8;
  }
  // Frees up to about `bytes`, while over the limit. False if it found nothing to free.
  bool spill(std::size_t bytes);
  void spill_after_reads() {
    if (ledger_.freshly_read_bytes > kMiB) spill(std::exchange(ledger_.freshly_read_bytes, 0));
  }
  // The same in the middle of a command, whose keys must stay.
  void spill_pages_after_reads();
  // For a command that builds a large value: writes pages to the store early if memory is short,
  // so that they can spill. If the disk has no room, a unit that can no longer fail keeps them in
  // memory.
  void make_room_to_build(bool may_fail);
  // All that is clean, when no checkpoint is under way.
  void spill_everything();

 private:
  struct Database {
    std::unique_ptr<Keyspace> keyspace;
    CommitNumber replaced_in = 0;
  };

  Keyspace& create(std::uint32_t index, KeyspaceId id, KeyCounts stored);

  const Store& store_;
  const Lineage lineage_;
  const std::uint64_t position_seed_;
  KeyspaceId next_keyspace_;
  Ledger ledger_;
  PageCache pages_;
  Watches watches_;
  FastRandom random_;
  Spiller spiller_;
  std::size_t resident_limit_ = 0;

  std::vector<Database> databases_;
  std::vector<std::uint32_t> in_use_;
  // Flushed, but not yet freed; and not yet deleted from the store.
  std::vector<std::unique_ptr<Keyspace>> flushed_;
  std::vector<KeyspaceId> dropped_;

  std::uint64_t seals_ = 0;
  std::uint64_t landings_ = 0;
  bool releasing_ = false;
  std::size_t defragmenting_ = 0;
};

}  // namespace spillway
