#pragma once

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "keyspace/databases.h"
#include "keyspace/key.h"
#include "storage/aof/commit_builder.h"

namespace spillway {

// Why a key is looked up.
enum class Lookup : std::uint8_t {
  kRead,     // Counts as a use of the key, and as a keyspace hit or miss.
  kWrite,    // Counts as a use.
  kInspect,  // Counts as a hit or miss: TYPE, TTL, EXISTS, OBJECT.
  kPeek,     // Counts as nothing.
};

// Thrown in place of waiting for the disk, by a unit that may be run again and has edited nothing.
struct ColdPages {
  std::vector<PageId> pages;
};
// The same in place of deleting all the overdue fields of a hash. Some have been deleted.
struct OverdueFields {};
// Thrown by a unit that is rehearsed, in place of any change, chance or long work.
struct RehearsalOver {};

// Work that is whole or absent after a crash, such as one command: its way to the data. It expires
// the keys that it finds overdue, and notes the newest commit that its outcome depends on.
// Whatever is cold is read on the spot, and a failed read throws StorageError.
class Unit {
 public:
  // While replaying there is no `log`, and nothing expires.
  Unit(Databases& databases, CommitBuilder* log, UnixMillis now)
      : databases_(databases), log_(log), now_(now), replaying_(log == nullptr) {}

  // For a primary's commands, which are run as in replay, but logged.
  void follow() { replaying_ = true; }
  // For one that only reads while nothing may be written: an overdue key stays, but seems missing.
  void hide_overdue() { hides_overdue_ = true; }
  // Its lookups count as no use of the key.
  bool leaves_usage = false;

  // Lets it throw ColdPages and OverdueFields. A unit that runs it again must be given this one's
  // `random_seed`, so that it makes the same choices.
  void allow_retry(bool allowed) { may_retry_ = allowed; }
  std::optional<std::uint64_t> random_seed;
  // Makes it only find out which cold pages it needs first. It throws, unless it ends before.
  void rehearse() { rehearsing_ = true; }
  // Takes back what it has added to the statistics, before it is run again.
  void uncount();

  // Of the command that is running.
  Audience audience = Audience::kEveryone;

  FastRandom& random();
  // What a command may keep in memory for work of its own.
  std::size_t scratch_bytes() const {
    return std::clamp(databases_.resident_limit() / 32, 256 * kKiB, 256 * kMiB);
  }
  Watches& watches() { return databases_.watches(); }

  UnixMillis now() const { return now_; }
  // What was logged has been admitted once, so limits do not apply to it again.
  bool replaying() const { return replaying_; }
  // Whether a key given this expiry should be deleted instead.
  bool has_passed(UnixMillis time) const { return !replaying() && time <= now_; }

  // `expected` only says where to look first.
  Key find(std::uint32_t database, std::string_view name, Lookup lookup,
           ValueType expected = ValueType::kString);
  void overwrite(std::uint32_t database, std::string_view name, const Head& head);

  // Lets go of every Key found so far. A command over many keys calls it between them, so that
  // what it reads from disk can spill again.
  void release_keys() {
    end_rehearsal();
    databases_.spill_after_reads();
  }

  std::uint64_t count_keys(std::uint32_t database);
  // Visits live keys in position order from `cursor`, until about `count` keys have been examined.
  // Returns the next cursor, which is 0 at the end. The visitor may not touch the keyspace.
  std::uint64_t scan(std::uint32_t database, std::uint64_t cursor, std::uint64_t count,
                     absl::FunctionRef<void(std::string_view name, ValueType type)> visit);
  // The same for all of them, in any order.
  void visit_keys(std::uint32_t database,
                  absl::FunctionRef<void(std::string_view name, ValueType type)> visit);
  std::optional<std::string> random_key(std::uint32_t database);

  // Both delete an overdue key, or some overdue fields of one, and tell how many. The first finds
  // it among the keys that are not yet checkpointed.
  std::size_t expire_pending(std::uint32_t database);
  // `head` is what the store holds, under a ticket that holds. A simple one may lack its bytes.
  std::size_t expire_stored(std::uint32_t database, std::string_view name, const Head& head);

  // Tells tracking clients, once for all the flushes and swaps of a command.
  void note_replacement();
  // These count as edits.
  void flush(std::uint32_t database);
  void swap_databases(std::uint32_t first, std::uint32_t second);

  void set_libraries(Libraries libraries) {
    note_edit();
    databases_.libraries = std::move(libraries);
    databases_.ledger().libraries_commit = databases_.open_commit();
  }

  const Libraries& libraries() {
    depend_on(databases_.ledger().libraries_commit);
    return databases_.libraries;
  }

  void log(std::uint32_t database, std::span<const std::string_view> words) {
    if (log_ != nullptr) log_->append(database, words);
  }

  // Whether anyone may hear of an event of one of these classes.
  bool wants(EventClass classes) const {
    return databases_.events != nullptr && has_any(databases_.events->wanted, classes);
  }
  void notify(const Event& event) const {
    if (wants(event.kind) && !rehearsing_) [[unlikely]] {
      databases_.events->publish(event);
    }
  }

  std::size_t pages_met() const { return pages_met_; }
  std::size_t edits() const { return edits_; }
  void depend_on_everything() { depend_on(databases_.open_commit()); }
  CommitNumber depends_on() const { return depends_on_; }

 private:
  friend class Draft;
  friend class Key;
  friend class PagedBody;
  friend class Sorter;

  KeyEditor edit(const Key& key) {
    note_edit();
    if (!key.exists()) notify({EventClass::kNew, "new", key.database_, key.name()});
    Ledger& ledger = databases_.ledger();
    if (!key.exists() || key.entry_->standing != ledger.open_generation) ++ledger.edited_keys;
    watches().note_change(key.database_, key.name(), audience);
    return {key.keyspace_, key.name_};
  }
  void end_rehearsal() const {
    if (rehearsing_) [[unlikely]] {
      throw RehearsalOver();
    }
  }
  void note_edit() {
    end_rehearsal();
    ++edits_;
    depends_on_ = databases_.open_commit();
  }

  PageCache& pages() { return databases_.pages(); }
  Entry& page(const PageId& id) {
    constexpr std::size_t kRehearsedPagesMax = 64;
    if (++pages_met_ > kRehearsedPagesMax) end_rehearsal();
    Entry* const found = pages().find(id);
    Entry& entry = found != nullptr ? *found : read_page(id);
    databases_.ledger().usage.note_write(entry.usage);
    return entry;
  }
  Entry& read_page(const PageId& id);
  void read_pages(std::span<const PageId> ids);

  void depend_on(CommitNumber commit) { depends_on_ = std::max(depends_on_, commit); }
  Keyspace& whole_keyspace(std::uint32_t database);
  std::optional<std::string> random_key_by_position(Keyspace& keyspace);
  bool overdue(Expiry expiry) const { return expiry && *expiry < now_ && !replaying(); }
  std::size_t expire_some(const Key& key, std::size_t fields_max);
  std::size_t expire_fields(const Key& key, std::size_t fields_max);
  // The watched keys of database `watched` that exist in database `holder`.
  std::vector<std::string> watched_keys(std::uint32_t watched, std::uint32_t holder);

  Databases& databases_;
  CommitBuilder* log_;
  UnixMillis now_;
  CommitNumber depends_on_ = 0;
  std::size_t edits_ = 0;
  std::uint32_t hits_ = 0;
  std::uint32_t misses_ = 0;
  bool replaying_;
  bool hides_overdue_ = false;
  bool may_retry_ = false;
  bool rehearsing_ = false;
  std::size_t pages_met_ = 0;
  std::optional<FastRandom> random_;
};

inline KeyEditor Key::edit() const { return unit_.edit(*this); }

}  // namespace spillway
