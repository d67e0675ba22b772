#include "keyspace/entry_table.h"

#include <algorithm>
#include <utility>

namespace spillway {

EntryTable::EntryTable() : directory_{new Segment} {}

EntryTable::~EntryTable() {
  // From the back, so that a segment's owner is the last to look at it.
  for (std::size_t index = directory_.size(); index-- > 0;) {
    if (owns(index)) delete directory_[index];
  }
}

void EntryTable::Segment::add(Slot slot) {
  std::size_t at = home(slot.word_);
  while (!(*slots)[at].empty()) at = home(at + 1);
  (*slots)[at] = slot;
  ++size;
}

void EntryTable::insert(std::uint64_t hash, Entry* entry) {
  while (segment_of(hash).size >= kSegmentSlots * 4 / 5) split(index_of(hash));
  segment_of(hash).add(Slot(entry, hash));
  ++size_;
}

// Later members of the run move back into the hole, so no tombstone is needed.
void EntryTable::erase(std::uint64_t hash, Slot* slot) {
  Segment& segment = segment_of(hash);
  Slots& slots = *segment.slots;
  auto hole = static_cast<std::size_t>(slot - slots.data());
  for (std::size_t at = home(hole + 1); !slots[at].empty(); at = home(at + 1)) {
    if (home(at - slots[at].word_) >= home(at - hole)) slots[std::exchange(hole, at)] = slots[at];
  }
  slots[hole] = Slot();
  --segment.size;
  --size_;
  merge_if_sparse(index_of(hash));
}

std::size_t EntryTable::sample(FastRandom& random, std::span<Entry*> out) const {
  const Segment& segment = *directory_[random.below(directory_.size())];
  const std::size_t count = std::min<std::size_t>(out.size(), segment.size);
  std::size_t at = random.below(kSegmentSlots);
  for (std::size_t found = 0; found < count; at = home(at + 1)) {
    const Slot slot = (*segment.slots)[at];
    if (slot.empty()) continue;
    prefetch(slot.entry());
    out[found++] = slot.entry();
  }
  return count;
}

std::size_t EntryTable::visit_segment(std::size_t cursor,
                                      absl::FunctionRef<void(Slot&)> visit) const {
  if (cursor < directory_.size() && owns(cursor)) {
    constexpr std::size_t kLookAhead = 16;
    Slots& slots = *directory_[cursor]->slots;
    for (std::size_t at = 0; at < kSegmentSlots; ++at) {
      prefetch(slots[home(at + kLookAhead)].entry());
      if (!slots[at].empty()) visit(slots[at]);
    }
  }
  while (++cursor < directory_.size()) {
    if (owns(cursor)) return cursor;
  }
  return 0;
}

void EntryTable::point_at(Segment* segment, std::size_t index) {
  const std::size_t step = std::size_t{1} << segment->depth;
  for (index %= step; index < directory_.size(); index += step) directory_[index] = segment;
}

void EntryTable::split(std::size_t index) {
  const std::unique_ptr<Segment> full(directory_[index]);
  const std::size_t bit = std::size_t{1} << full->depth;
  if (bit == directory_.size()) {
    directory_.resize(2 * bit);
    std::copy_n(directory_.begin(), bit, directory_.begin() + static_cast<std::ptrdiff_t>(bit));
    index_mask_ = directory_.size() - 1;
  }
  const std::size_t first = index % bit;
  const std::array halves{new Segment{.depth = full->depth + 1},
                          new Segment{.depth = full->depth + 1}};
  visit_segment(first, [&](Slot& slot) {
    const HashedName name(slot.entry()->name());
    halves[(index_of(name.hash) & bit) != 0 ? 1 : 0]->add(slot);
  });
  point_at(halves[0], first);
  point_at(halves[1], first + bit);
  ++segments_;
}

void EntryTable::merge_if_sparse(std::size_t index) {
  constexpr std::size_t kMergedSizeMax = kSegmentSlots / 2;
  Segment* kept = directory_[index];
  if (kept->size > kMergedSizeMax / 2 || kept->depth == 0) return;
  Segment* twin = directory_[index ^ (std::size_t{1} << (kept->depth - 1))];
  if (twin->depth != kept->depth || kept->size + twin->size > kMergedSizeMax) return;
  for (const Slot slot : *twin->slots) {
    if (!slot.empty()) kept->add(slot);
  }
  --kept->depth;
  point_at(kept, index);
  delete twin;
  --segments_;
}

}  // namespace spillway
