#pragma once

#include <memory>
#include <string_view>

#include "storage/store/store.h"

namespace spillway {

// Writes one checkpoint as sorted files, and adds them to the store all at once. One may exist at a
// time. Heads must come in rising order of keyspace and key; expiry records in rising order of
// keyspace, time and name. A failure throws StorageError and leaves the store as it was.
class CheckpointWriter {
 public:
  explicit CheckpointWriter(Store& store);
  ~CheckpointWriter();

  void put_head(KeyspaceId keyspace, const PlacedName& key, const Head& head);
  void delete_head(KeyspaceId keyspace, const PlacedName& key, ValueType type);
  void put_expiry(KeyspaceId keyspace, UnixMillis due, std::string_view name, ValueType type);
  void delete_expiry(KeyspaceId keyspace, UnixMillis due, std::string_view name);
  // In any order, but not for a keyspace that this checkpoint writes to.
  void drop_keyspace(KeyspaceId keyspace);

  // The log must be synced up to the position in `state`. If the last step fails the process halts,
  // because nobody knows whether the checkpoint is in.
  void commit(const StoreState& state);

 private:
  class Drafts;
  std::unique_ptr<Drafts> drafts_;
};

}  // namespace spillway
