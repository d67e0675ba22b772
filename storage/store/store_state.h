#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "spillway/value.h"
#include "storage/format.h"
#include "storage/store/position.h"

namespace spillway {

struct KeyCounts {
  std::uint64_t keys = 0;
  // Those of them that have an expiry.
  std::uint64_t expiring = 0;

  void add(bool expires) {
    ++keys;
    expiring += expires ? 1 : 0;
  }
  void remove(bool expires) {
    --keys;
    expiring -= expires ? 1 : 0;
  }
  KeyCounts operator+(const KeyCounts& other) const {
    return {keys + other.keys, expiring + other.expiring};
  }
  KeyCounts operator-(const KeyCounts& other) const {
    return {keys - other.keys, expiring - other.expiring};
  }
  bool operator==(const KeyCounts&) const = default;
};

struct StoredDatabase {
  std::uint32_t index = 0;
  KeyspaceId keyspace = 0;
  KeyCounts counts;
};

// What a checkpoint records besides keys.
struct StoreState {
  Lineage lineage = 0;
  std::uint64_t position_seed = 0;
  // The store holds the effect of exactly the commits up to here.
  LogPosition log_position;
  KeyspaceId next_keyspace = 1;
  // Pages of this object and later ones were written early, and belong to no key yet.
  ObjectId next_object = 1;
  // Those that are left out are empty.
  std::vector<StoredDatabase> databases;

  std::string format() const;
  // Throws StorageError, naming `path`.
  static StoreState parse(std::string_view text, std::string_view path);
};

}  // namespace spillway
