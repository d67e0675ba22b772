#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string_view>
#include <utility>

#include "keyspace/page_changes.h"
#include "keyspace/page_name.h"
#include "keyspace/resident_set.h"
#include "values/page_holds.h"

namespace spillway {

// The pages of all large values that are in memory, and the objects that they belong to. A page
// lives as a key does, in a resident set. For the executor alone; reads throw StorageError.
//
// An object belongs to no keyspace by its name, so that MOVE rewrites a head only. The store notes
// each one's owner, from which a checkpoint learns what a flush has orphaned.
class PageCache {
 public:
  PageCache(Ledger& ledger, Store& store, ObjectId next_object)
      : ledger_(ledger),
        store_(store),
        resident_(ledger),
        next_object_(next_object),
        first_new_object_(next_object) {}

  ResidentSet& resident() { return resident_; }
  PageHolds& holds() { return holds_; }
  Store& store() const { return store_; }

  // Null if it is on disk alone.
  Entry* find(const PageId& page) const { return resident_.find(PageName(page).hashed()); }
  // Takes in what the store holds of a page, unless it has an entry.
  void admit(const PageId& page, std::string_view bytes);
  // Of a clean entry.
  void spill(Entry& entry);

  // The same for a page that the running command has read itself, and so may be just passing.
  void admit_in_passing(const PageId& page, std::string_view bytes);
  // Spills the pages that were read or written early longest ago in this turn, until memory is down
  // to `goal` or only `kept_bytes` of them are left.
  void spill_passed(std::size_t goal, std::size_t kept_bytes);
  void forget_passed();

  void add(const PageId& page, std::string_view bytes);
  // Makes an entry writable and `size` long, and returns the one that takes its place.
  Entry& resize(Entry& entry, std::size_t size) {
    return resident_.resize_if_open(entry, size) ? entry : rewrite(entry, size);
  }
  void remove(const PageId& page);

  ObjectId new_object() { return next_object_++; }
  ObjectId next_object() const { return next_object_; }
  void set_owner(ObjectId object, KeyspaceId owner) { open_.owners[object] = owner; }
  // In a time that does not grow with the number of pages.
  void drop(ValueType type, const PageSet& pages);
  // For an object that no key ever had. What the store never saw of it leaves no trace there.
  void discard(ValueType type, const PageSet& pages);
  void note_flush(KeyspaceId keyspace);

  // By which pages have grown since the last seal or early write.
  std::size_t added_bytes() const { return added_bytes_; }
  // Puts the pages of the objects that are newer than the last seal in the store, and so makes them
  // clean. No checkpoint has heard of those objects, so after a crash the pages are dropped.
  void write_early();
  std::uint64_t early_writes() const { return early_writes_; }

  // Whether a checkpoint has objects to drop, be the log ever so empty.
  bool has_dropped_objects() const { return !open_.dropped.ranges().empty(); }
  // As in Databases.
  PageChanges seal();
  void land(const PageChanges& changes);
  // Frees a slice of the pages of dropped objects. False if there was nothing to do.
  bool purge_some();

 private:
  void note_passed(const PageId& page, std::size_t bytes);
  void note_added(std::size_t bytes);
  Entry& rewrite(Entry& entry, std::size_t size);

  Ledger& ledger_;
  Store& store_;
  ResidentSet resident_;
  PageHolds holds_;
  ObjectId next_object_;
  // The first that no sealed checkpoint knows.
  ObjectId first_new_object_;
  PageChanges open_;
  std::deque<std::pair<PageId, std::size_t>> passed_;
  std::size_t passed_bytes_ = 0;
  std::uint64_t early_writes_ = 0;
  std::size_t added_bytes_ = 0;
  // The changes before this one are all of older objects.
  std::size_t first_early_change_ = 0;
  // Objects that may have left clean pages here: those that wait for a pass, and those in one.
  DroppedObjects unpurged_;
  DroppedObjects purging_;
  std::size_t purge_cursor_ = 0;
  bool purged_any_ = false;
};

}  // namespace spillway
