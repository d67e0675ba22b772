#include "commands/zset/sorted_set_builder.h"

namespace spillway {

SortedSetBuilder::SortedSetBuilder(Unit& unit, SortedSet::Limits limits)
    : unit_(unit),
      limits_(limits),
      by_member_(unit, SortedSet::kType),
      by_score_(unit, SortedSet::kType) {}

void SortedSetBuilder::add(std::string_view member, double score) {
  TreeKey key = score_code::encode(score);
  by_member_.add({member_index::key_of(member), key});
  by_score_.add({key.append(member), {}});
  if (!limits_.admit(size(), member)) encoding_ = Encoding::kSkiplist;
}

void SortedSetBuilder::store_in(const Key& key) {
  Draft draft(unit_, SortedSet::kType);
  Tree tree(draft);
  const auto append = [&](const Record& record) {
    tree.append(record);
    return true;
  };
  if (size() > 0) tree.set_meta(encoding_);
  if (encoding_ == Encoding::kSkiplist) by_member_.visit_sorted(append);
  by_score_.visit_sorted(append);
  draft.store_in(key);
}

}  // namespace spillway
