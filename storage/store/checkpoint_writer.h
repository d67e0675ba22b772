#pragma once

#include <memory>
#include <string_view>

#include "storage/store/store.h"

namespace spillway {

// From the first up to, but without, the end.
struct ObjectRange {
  ObjectId first = 0;
  ObjectId end = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the compiler's own comparison with 0 for one.
  auto operator<=>(const ObjectRange&) const = default;
};

// Writes one checkpoint as sorted files, and adds them to the store all at once. Heads must come in
// rising order of keyspace and key, and before pages; expiry records in rising order of keyspace,
// time and name; pages and owners in rising order. A failure throws StorageError and leaves the
// store as it was.
class CheckpointWriter {
 public:
  explicit CheckpointWriter(Store& store);
  ~CheckpointWriter();

  void put_head(KeyspaceId keyspace, const PlacedName& key, const Head& head);
  void delete_head(KeyspaceId keyspace, const PlacedName& key, ValueType type);
  void put_expiry(KeyspaceId keyspace, const ExpiryRecord& record);
  void delete_expiry(KeyspaceId keyspace, UnixMillis due, std::string_view name);
  // In any order, but not for a keyspace that this checkpoint writes to.
  void drop_keyspace(KeyspaceId keyspace);

  void put_page(const PageId& page, std::string_view bytes);
  void delete_page(const PageId& page);
  void put_owner(ObjectId object, KeyspaceId owner);
  void delete_owner(ObjectId object);
  // Their pages and owners. In rising order, and not objects that this checkpoint puts anything
  // for.
  void drop_objects(ObjectRange objects);

  // The log must be synced up to the position in `state`. If the last step fails the process halts,
  // because nobody knows whether the checkpoint is in.
  void commit(const StoreState& state);
  // For objects that no checkpoint has heard of yet, or keyspaces that a start would drop. A
  // checkpoint may be under way.
  void commit_early();

 private:
  class Drafts;
  std::unique_ptr<Drafts> drafts_;
};

}  // namespace spillway
