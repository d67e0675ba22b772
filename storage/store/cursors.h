#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "storage/store/store.h"

// Ways to walk the store in order. Each is for one thread at a time, must not outlive the store,
// and throws StorageError. Views last until the cursor moves.
namespace spillway {

// The store as it is now, for as long as a copy of this lives.
class Snapshot {
 public:
  explicit Snapshot(const Store& store);

 private:
  friend class FamilyCursor;
  friend class HeadCursor;
  friend class Store;
  struct State;
  std::shared_ptr<const State> state_;
};

enum class Walk : std::uint8_t {
  kShort,
  // Reads ahead, and keeps what it reads out of the block cache.
  kLong,
};

class FamilyCursor;

// The heads of one keyspace, of all types, in position order.
class HeadCursor {
 public:
  HeadCursor(const Snapshot& snapshot, KeyspaceId keyspace, const PlacedName& from, Walk walk);
  ~HeadCursor();

  bool valid() const { return current_ != nullptr; }
  const PlacedName& key() const { return key_; }
  Head head() const;
  void next();

 private:
  void choose_least();

  std::vector<std::unique_ptr<FamilyCursor>> families_;
  FamilyCursor* current_ = nullptr;
  PlacedName key_;
};

// The keys of one keyspace that have an expiry, soonest first.
class ExpiryCursor {
 public:
  ExpiryCursor(const Snapshot& snapshot, KeyspaceId keyspace, UnixMillis from_due,
               std::string_view from_name);
  ~ExpiryCursor();

  bool valid() const;
  ExpiryRecord record() const;
  void next();

 private:
  std::unique_ptr<FamilyCursor> family_;
};

// The pages in one type's family, in order, from one on.
class PageCursor {
 public:
  PageCursor(const Snapshot& snapshot, const PageId& from, Walk walk);
  ~PageCursor();

  bool valid() const;
  PageId page() const;
  std::string_view bytes() const;
  void next();

 private:
  std::unique_ptr<FamilyCursor> family_;
};

// Visits each object that a key has, in order, with the keyspace of that key.
void visit_owners(const Snapshot& snapshot,
                  absl::FunctionRef<void(ObjectId object, KeyspaceId owner)> visit);

}  // namespace spillway
