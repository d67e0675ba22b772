#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "values/chunked_bytes.h"

namespace spillway {

// The items that lead a Top-K: a binary heap of a fixed size with the least count on top, and a
// record for each item by which its place is found. It breaks ties as RedisBloom does.
class LeaderHeap {
 public:
  // Stored. A vacant place is all zeros.
  struct Entry {
    std::uint32_t fingerprint = 0;
    std::uint32_t count = 0;
    // Tells apart the records of items with one fingerprint. From 1 on.
    std::uint32_t serial = 0;
  };
  struct Placed {
    std::uint32_t place = 0;
    Entry entry;
  };
  // A change whose pages have been read.
  struct Plan {
    // The item's own is the last.
    absl::InlinedVector<Placed, 24> moves;
    bool newcomer = false;
    // What a newcomer replaces.
    Entry top;
  };

  LeaderHeap(const Tree& tree, std::uint32_t first_chunk, std::uint32_t size)
      : tree_(tree),
        entries_(tree, {first_chunk, std::uint64_t{size} * sizeof(Entry), sizeof(Entry)}),
        size_(size) {}

  Entry at(std::uint32_t place) const;
  // Of an entry that is not vacant. The cursor keeps the item in memory.
  Cursor record_of(const Entry& entry) const;
  static std::string_view item_in(const Cursor& record) {
    return record.value().substr(sizeof(std::uint32_t));
  }
  std::optional<Placed> find(std::string_view item, std::uint32_t fingerprint) const;

  // To give an item a count that is no less than the top's. A newcomer takes over the serial of
  // the item that it replaces, or else the one that `entry` has.
  Plan plan(std::string_view item, Entry entry) const;
  // Returns the item that has had to leave.
  std::optional<std::string> apply(const Plan& plan, std::string_view item);

  // To rebuild a heap.
  void put_entry(const Placed& placed);
  void put_record(const Placed& placed, std::string_view item);

 private:
  Tree tree_;
  ChunkedBytes entries_;
  std::uint32_t size_;
};

}  // namespace spillway
