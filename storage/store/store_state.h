#pragma once

#include <cstdint>
#include <memory>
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

// The source of each library of functions. A change makes a new list.
using Libraries = std::shared_ptr<const std::vector<std::string>>;

// A place in a history of writes, as Redis's replication names it.
struct ReplicationPoint {
  // Empty if there is none.
  std::string id;
  std::uint64_t offset = 0;
  // The one that the stream has selected there.
  std::uint32_t database = 0;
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
  // Filled by a full sync that has not ended. The next start drops them.
  std::vector<KeyspaceId> staged;
  Libraries libraries = std::make_shared<const std::vector<std::string>>();
  // Set only if the data is exactly that history's, up to that place.
  ReplicationPoint replication;

  std::string format() const;
  // Throws StorageError, naming `path`.
  static StoreState parse(std::string_view text, std::string_view path);
};

}  // namespace spillway
