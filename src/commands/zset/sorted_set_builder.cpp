#include "commands/zset/sorted_set_builder.h"

#include "keyspace/draft.h"
#include "values/tree_appender.h"

namespace spillway {

SortedSetBuilder::SortedSetBuilder(Unit& unit, SortedSet::Limits limits)
    : unit_(unit), limits_(limits), by_member_(unit), by_score_(unit) {}

void SortedSetBuilder::add(std::string_view member, double score) {
  TreeKey key = score_code::encode(score);
  by_member_.add({member_index::key_of(member), key});
  by_score_.add({key.append(member), {}});
  if (!limits_.admit(size(), member)) encoding_ = Encoding::kSkiplist;
}

void SortedSetBuilder::store_in(const Key& key) {
  Draft draft(unit_, SortedSet::kType);
  TreeAppender records(draft);
  const auto append = [&](const Record& record) {
    records.append(record);
    return true;
  };
  if (size() > 0) Tree(draft).set_meta(encoding_);
  if (encoding_ == Encoding::kSkiplist) by_member_.visit_sorted(append);
  by_score_.visit_sorted(append);
  records.finish();
  draft.store_in(key);
}

}  // namespace spillway
