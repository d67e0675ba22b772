#pragma once

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "keyspace/databases.h"
#include "keyspace/key.h"
#include "storage/aof/commit_builder.h"

namespace spillway {

// Why a key is looked up.
enum class Lookup : std::uint8_t {
  kRead,     // Counts as a use of the key, and as a keyspace hit or miss.
  kWrite,    // Counts as a use.
  kInspect,  // Counts as a hit or miss: TYPE, TTL, EXISTS, OBJECT.
};

// Work that is whole or absent after a crash, such as one command: its way to the data. It expires
// the keys that it finds overdue, and notes the newest commit that its outcome depends on.
// Whatever is cold is read on the spot, and a failed read throws StorageError.
class Unit {
 public:
  // While replaying there is no `log`, and nothing expires.
  Unit(Databases& databases, CommitBuilder* log, UnixMillis now)
      : databases_(databases), log_(log), now_(now) {}

  UnixMillis now() const { return now_; }
  // What was logged has been admitted once, so limits do not apply to it again.
  bool replaying() const { return log_ == nullptr; }
  // Whether a key given this expiry should be deleted instead.
  bool has_passed(UnixMillis time) const { return !replaying() && time <= now_; }

  // `expected` only says where to look first.
  Key find(std::uint32_t database, std::string_view name, Lookup lookup,
           ValueType expected = ValueType::kString);
  void overwrite(std::uint32_t database, std::string_view name, const Head& head);

  // Lets go of every Key found so far. A command over many keys calls it between them, so that
  // what it reads from disk can spill again.
  void release_keys() { databases_.spill_after_reads(); }

  std::uint64_t count_keys(std::uint32_t database);
  // Visits live keys in position order from `cursor`, until about `count` keys have been examined.
  // Returns the next cursor, which is 0 at the end. The visitor may not touch the keyspace.
  std::uint64_t scan(std::uint32_t database, std::uint64_t cursor, std::uint64_t count,
                     absl::FunctionRef<void(std::string_view name, ValueType type)> visit);
  // The same for all of them, in any order.
  void visit_keys(std::uint32_t database,
                  absl::FunctionRef<void(std::string_view name, ValueType type)> visit);
  std::optional<std::string> random_key(std::uint32_t database);

  // Deletes an overdue key among those that are not yet checkpointed. False if there is none.
  bool expire_pending(std::uint32_t database);
  // Acts on an overdue expiry record, whose ticket must hold. It spares a cold key its read.
  void expire_stored(std::uint32_t database, std::string_view name, const Head& head);

  // These count as edits.
  void flush(std::uint32_t database);
  void swap(std::uint32_t first, std::uint32_t second);

  void log(std::uint32_t database, std::span<const std::string_view> words) {
    if (!replaying()) log_->append(database, words);
  }

  bool edited() const { return edited_; }
  CommitNumber depends_on() const { return depends_on_; }

 private:
  friend class Key;

  KeyEditor edit(Keyspace& keyspace, const HashedName& name, const Entry* entry) {
    Ledger& ledger = databases_.ledger();
    if (entry == nullptr || entry->standing != ledger.open_generation) ++ledger.edited_keys;
    note_edit();
    return {keyspace, name};
  }
  void note_edit() {
    edited_ = true;
    depends_on_ = databases_.open_commit();
  }
  void depend_on(CommitNumber commit) { depends_on_ = std::max(depends_on_, commit); }
  Keyspace& whole_keyspace(std::uint32_t database);
  std::optional<std::string> random_key_by_position(Keyspace& keyspace);
  bool overdue(Expiry expiry) const { return expiry && *expiry < now_ && !replaying(); }
  void expire(std::uint32_t database, std::string_view name);

  Databases& databases_;
  CommitBuilder* log_;
  UnixMillis now_;
  CommitNumber depends_on_ = 0;
  bool edited_ = false;
};

inline KeyEditor Key::edit() const { return unit_.edit(keyspace_, name_, entry_); }

}  // namespace spillway
