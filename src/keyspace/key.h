#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "keyspace/entry.h"
#include "keyspace/keyspace.h"
#include "spillway/value.h"

namespace spillway {

class Unit;

// The only way to change a key, which KeyBody goes through too. Once a command holds one, it may no
// longer fail. Each change ends the life of the views into that key's value, and of no other's.
class KeyEditor {
 public:
  // `head` may view this key's own value. The pages that the key had are dropped, unless `head`
  // has the same; other pages must be new, or those of a key that is then vacated.
  void assign(const Head& head) { keyspace_.assign(name_, head); }
  void erase() { keyspace_.erase(name_); }
  // Deletes a key whose value another has taken.
  void vacate() { keyspace_.vacate(name_); }

 private:
  friend class Unit;
  KeyEditor(Keyspace& keyspace, HashedName name) : keyspace_(keyspace), name_(name) {}

  Keyspace& keyspace_;
  HashedName name_;
};

// A key as a command sees it, wherever it was. It may be read until that key is next changed.
class Key {
 public:
  bool exists() const { return entry_ != nullptr; }
  std::string_view name() const { return name_.bytes; }
  std::uint32_t database() const { return database_; }
  // A missing key reads as an empty string that does not expire.
  Head head() const { return exists() ? entry_->head() : Head{}; }
  std::string_view bytes() const { return exists() ? entry_->bytes() : std::string_view(); }
  // Of an existing key.
  ValueType type() const { return entry_->type(); }
  // Whether `bytes` are a string's chunk tree, and not the string.
  bool chunked() const { return exists() && entry_->chunked(); }
  Expiry expiry() const { return exists() ? entry_->expiry() : std::nullopt; }

  // Of an existing key. Both start afresh when a key returns from disk.
  std::chrono::seconds idle_time() const { return keyspace_.usage().idle_time(entry_->usage); }
  std::uint8_t frequency() const { return keyspace_.usage().frequency(entry_->usage); }

  // Of an existing key, for RESTORE.
  void set_usage(std::chrono::seconds idle, std::uint8_t count) const {
    keyspace_.usage().set(entry_->usage, idle, count);
  }

  inline KeyEditor edit() const;
  // Of an existing key.
  void set_expiry(Expiry expiry) const {
    Head changed = head();
    changed.expiry = expiry;
    edit().assign(changed);
  }

 private:
  friend class KeyBody;
  friend class Unit;
  Key(Unit& unit, Keyspace& keyspace, std::uint32_t database, HashedName name, Entry* entry)
      : unit_(unit), keyspace_(keyspace), database_(database), name_(name), entry_(entry) {}

  Unit& unit_;
  Keyspace& keyspace_;
  std::uint32_t database_;
  HashedName name_;
  Entry* entry_;
};

}  // namespace spillway
