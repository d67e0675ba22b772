#include "commands/sort/sort_source.h"

#include <cstddef>
#include <string>
#include <vector>

#include "values/list/list.h"
#include "values/set/set.h"
#include "values/zset/sorted_set.h"

namespace spillway {

SortSource::SortSource(CommandContext& ctx) : ctx_(ctx) {
  const Key key =
      ctx.unit().find(ctx.session().database, ctx.args().bytes(1), Lookup::kRead, type_);
  if (!key.exists()) return;
  type_ = key.type();
  if (type_ == List::kType) {
    size_ = Opened<List>(key).size();
  } else if (type_ == Set::kType) {
    size_ = Opened<Set>(key).size();
  } else if (type_ == SortedSet::kType) {
    size_ = Opened<SortedSet>(key).size();
  } else {
    throw CommandError(errors::kWrongType);
  }
}

void SortSource::visit(RankRange range, bool backwards, Visit visit) const {
  constexpr std::size_t kBatchBytes = 64 * kKiB;
  constexpr std::size_t kBatchElements = 4096;
  std::string bytes;
  std::vector<std::size_t> ends;
  while (range.count > 0) {
    read(range, backwards, [&](std::string_view element) {
      ends.push_back(bytes.append(element).size());
      return ends.size() < range.count && ends.size() < kBatchElements &&
             bytes.size() < kBatchBytes;
    });
    for (std::size_t start = 0; const std::size_t end : ends) {
      visit(std::string_view(bytes).substr(start, end - start));
      start = end;
    }
    range = {range.first + ends.size(), range.count - ends.size()};
    bytes.clear();
    ends.clear();
  }
}

void SortSource::read(RankRange range, bool backwards,
                      absl::FunctionRef<bool(std::string_view)> take) const {
  const Key key = ctx_.key(1, type_, Lookup::kPeek);
  if (type_ == List::kType) {
    const List::End end = backwards ? List::End::kRight : List::End::kLeft;
    Opened<List>(key).walk(end, range.first, range.count, take);
  } else if (type_ == Set::kType) {
    const Opened<Set> set(key);
    for (Set::Walk walk = set.at(range.first); take(walk.member());) walk.next();
  } else {
    const Opened<SortedSet> set(key);
    SortedSet::Walk walk = set.at(backwards ? size_ - 1 - range.first : range.first);
    while (take(walk.element().member())) backwards ? walk.previous() : walk.next();
  }
}

}  // namespace spillway
