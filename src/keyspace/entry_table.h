#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "keyspace/entry.h"
#include "spillway/fast_random.h"
#include "spillway/hash.h"
#include "spillway/prefetch.h"

namespace spillway {

// A name with its hash for the tables, whose seed is new in each process.
struct HashedName {
  explicit HashedName(std::string_view name) : bytes(name), hash(hash_bytes(name, seed)) {}

  std::string_view bytes;
  std::uint64_t hash;

  static inline const std::uint64_t seed = random_seed();
};

// Finds entries by name, in 8 bytes a slot. It owns none of them.
//
// A directory leads to segments of a fixed size, each probed linearly. A full segment splits and
// two sparse ones merge, so the table never pauses for more than one segment's worth of work.
class EntryTable {
 public:
  // An entry's address, and the low bits of its hash: its home in a segment and ten more.
  class Slot {
   public:
    Entry* entry() const { return reinterpret_cast<Entry*>(word_ >> kTagBits << kAlignmentBits); }
    // With an entry of the same name.
    void replace(Entry* entry) { *this = Slot(entry, word_); }

    Slot() = default;

   private:
    friend class EntryTable;
    Slot(Entry* entry, std::uint64_t hash)
        : word_(reinterpret_cast<std::uintptr_t>(entry) >> kAlignmentBits << kTagBits |
                (hash & kTagMask)) {}
    bool empty() const { return word_ == 0; }
    bool matches(std::uint64_t hash) const { return ((word_ ^ hash) & kTagMask) == 0; }

    std::uint64_t word_ = 0;
  };

  EntryTable();
  EntryTable(const EntryTable&) = delete;
  EntryTable& operator=(const EntryTable&) = delete;
  ~EntryTable();

  // Valid until the next insertion or erasure.
  Slot* find(const HashedName& name) const {
    Slots& slots = *segment_of(name.hash).slots;
    for (std::size_t at = home(name.hash); !slots[at].empty(); at = home(at + 1)) {
      if (slots[at].matches(name.hash) && slots[at].entry()->name() == name.bytes)
        return &slots[at];
    }
    return nullptr;
  }

  // The two places that `find` will most likely read, for prefetching. The second reads the first.
  const Slot* home_slot(std::uint64_t hash) const { return &(*segment_of(hash).slots)[home(hash)]; }
  const Entry* likely_entry(std::uint64_t hash) const {
    const Slots& slots = *segment_of(hash).slots;
    std::size_t at = home(hash);
    while (!slots[at].matches(hash) && !slots[at].empty()) at = home(at + 1);
    return slots[at].entry();
  }

  // The name must be new.
  void insert(std::uint64_t hash, Entry* entry);
  void erase(std::uint64_t hash, Slot* slot);

  std::size_t size() const { return size_; }
  std::size_t bytes() const { return segments_ * sizeof(Slots); }

  // Fills `out` with neighbours from a random place, or as much of it as one segment can.
  std::size_t sample(FastRandom& random, std::span<Entry*> out) const;
  // Visits one segment's slots. Starting from 0, returns the next cursor, and 0 at the end. If the
  // table changes between calls, a slot may be missed or seen twice.
  std::size_t visit_segment(std::size_t cursor, absl::FunctionRef<void(Slot&)> visit) const;

 private:
  static constexpr int kAlignmentBits = 4;
  static constexpr int kTagBits = 20;
  static constexpr std::uint64_t kTagMask = (std::uint64_t{1} << kTagBits) - 1;
  static constexpr std::size_t kSegmentSlots = 1024;

  using Slots = std::array<Slot, kSegmentSlots>;
  struct Segment {
    // Apart from the rest, so that they fill their pages exactly.
    std::unique_ptr<Slots> slots = std::make_unique<Slots>();
    std::uint32_t size = 0;
    // How many bits of the directory index its entries share.
    std::uint32_t depth = 0;

    void add(Slot slot);
  };

  static std::size_t home(std::uint64_t hash) { return hash % kSegmentSlots; }
  std::size_t index_of(std::uint64_t hash) const { return (hash >> kTagBits) & index_mask_; }
  Segment& segment_of(std::uint64_t hash) const { return *directory_[index_of(hash)]; }
  // A segment appears at each index that has its bits, and is owned by the first.
  bool owns(std::size_t index) const { return index >> directory_[index]->depth == 0; }
  void point_at(Segment* segment, std::size_t index);
  void split(std::size_t index);
  void merge_if_sparse(std::size_t index);

  std::vector<Segment*> directory_;
  std::size_t index_mask_ = 0;
  std::size_t size_ = 0;
  std::size_t segments_ = 1;
};

}  // namespace spillway
