#pragma once

#include <absl/container/btree_map.h>

#include <cstdint>
#include <span>
#include <vector>

#include "keyspace/generation.h"
#include "storage/store/checkpoint_writer.h"

namespace spillway {

// Objects that are gone.
class DroppedObjects {
 public:
  // `pages` is a guess at how many they had.
  void add(ObjectRange objects, std::uint64_t pages) {
    ranges_.push_back(objects);
    pages_ += pages;
  }
  void add(const DroppedObjects& others);
  // Both of the next two need this first.
  void sort();
  std::span<const ObjectRange> ranges() const { return ranges_; }
  bool contains(ObjectId object) const;
  std::uint64_t pages() const { return pages_; }

 private:
  std::vector<ObjectRange> ranges_;
  std::uint64_t pages_ = 0;
};

// What happened to pages and their objects between two seals.
struct PageChanges {
  // For an object whose pages were removed one by one.
  static constexpr KeyspaceId kNoOwner = 0;

  void drop(const PageSet& pages) { dropped.add({pages.object, pages.object + 1}, pages.last); }
  // Those that the store has under these keyspaces, unless they have moved since.
  void drop_objects_of(std::span<const KeyspaceId> keyspaces, const Store& store);
  void write(CheckpointWriter& writer);

  // Null if no page changed.
  const Generation* generation = nullptr;
  // Where objects that are new or have moved now are.
  absl::btree_map<ObjectId, KeyspaceId> owners;
  DroppedObjects dropped;
};

// Writes those of `changes` from the `first` on whose object is `wanted`.
void write_pages(const Generation& generation, std::size_t first,
                 absl::FunctionRef<bool(ObjectId)> wanted, CheckpointWriter& writer);

}  // namespace spillway
