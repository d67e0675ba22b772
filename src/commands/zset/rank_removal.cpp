#include "commands/zset/rank_removal.h"

namespace spillway {
namespace {

// Neighbours in score order lie all over the member index, so removing a small share of a set edits
// most of its pages, and edited pages stay in memory. A copy can be written out as it is made.
bool too_large_to_edit(const Unit& unit, const SortedSet& set, std::uint64_t count) {
  constexpr std::uint64_t kShareThatMeetsMostPages = 64;
  const std::uint64_t bytes_max = 8 * unit.scratch_bytes();
  return count > bytes_max / kSmallPages.leaf_bytes && count < set.size() &&
         count > set.size() / kShareThatMeetsMostPages && set.estimate_bytes() / 2 > bytes_max;
}

}  // namespace

void remove_ranks(Unit& unit, Opened<SortedSet>& set, RankRange ranks) {
  if (!too_large_to_edit(unit, set, ranks.count)) return set.remove_ranks(ranks.first, ranks.count);
  Draft rest(unit, SortedSet::kType);
  set.copy_without_ranks(ranks.first, ranks.count, rest);
  rest.store_in(set.key(), set.key().expiry());
}

}  // namespace spillway
