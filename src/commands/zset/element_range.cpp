#include "commands/zset/element_range.h"

#include <algorithm>
#include <optional>

#include "commands/numbers.h"
#include "commands/zset/doubles.h"

namespace spillway {
namespace {

RankRange from_until(std::uint64_t first, std::uint64_t end) {
  return first < end ? RankRange{first, end - first} : RankRange{};
}

// Turns ranks that count from the highest of `size` into those that count from the lowest.
RankRange mirrored(RankRange ranks, std::uint64_t size) {
  return {size - ranks.first - ranks.count, ranks.count};
}

}  // namespace

ElementRange::ElementRange(RangeBy by, std::string_view start, std::string_view stop,
                           bool descending)
    : ends_(Indexes{}), descending_(descending) {
  const std::string_view lower = descending ? stop : start;
  const std::string_view upper = descending ? start : stop;
  if (by == RangeBy::kRank) {
    ends_ = Indexes{to_integer(start), to_integer(stop)};
  } else if (by == RangeBy::kScore) {
    ends_ = Between<ScoreCut>{ScoreCut::parse(lower, false), ScoreCut::parse(upper, true)};
  } else {
    ends_ = Between<LexCut>{LexCut::parse(lower, false), LexCut::parse(upper, true)};
  }
}

ElementRange::ScoreCut ElementRange::ScoreCut::parse(std::string_view text, bool upper) {
  const bool excluded = text.starts_with('(');
  const std::optional<double> score = parse_double_bound(text.substr(excluded ? 1 : 0));
  if (!score) throw CommandError("ERR min or max is not a float");
  return {*score, excluded != upper};
}

std::uint64_t ElementRange::ScoreCut::count_below(const SortedSet& set) const {
  return after ? set.count_up_to(score) : set.count_below(score);
}

ElementRange::LexCut ElementRange::LexCut::parse(std::string_view text, bool upper) {
  if (text.starts_with('(') || text.starts_with('[')) {
    return {text.substr(1), text.starts_with('(') != upper, false};
  }
  const std::string_view sign = errors::up_to_zero_byte(text);
  if (sign != "-" && sign != "+") throw CommandError("ERR min or max not valid string range item");
  return {{}, sign == "+", true};
}

bool ElementRange::LexCut::is_above(std::string_view other) const {
  if (outermost) return after;
  return after ? other <= member : other < member;
}

std::uint64_t ElementRange::LexCut::count_below(const SortedSet& set, double only_score) const {
  if (outermost) return after ? set.size() : 0;
  if (!after) return set.count_below(only_score, member);
  return set.count_below(only_score, TreeKey().append(member).byte('\0'));
}

std::uint64_t ElementRange::LexCut::bisect(const SortedSet& set) const {
  std::uint64_t first = 0;
  for (std::uint64_t end = set.size(); first < end;) {
    const std::uint64_t middle = (first + end) / 2;
    if (is_above(set.at(middle).element().member())) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}

RankRange ElementRange::ranks_in(const SortedSet& set) const {
  if (set.empty()) return {};
  return std::visit([&](const auto& ends) { return this->ranks_in(set, ends); }, ends_);
}

RankRange ElementRange::ranks_in(const SortedSet& set, const Indexes& indexes) const {
  const std::uint64_t size = set.size();
  const RankRange ranks = to_rank_range(indexes.start, indexes.stop, size);
  return descending_ ? mirrored(ranks, size) : ranks;
}

RankRange ElementRange::ranks_in(const SortedSet& set, const Between<ScoreCut>& cuts) {
  return from_until(cuts.lower.count_below(set), cuts.upper.count_below(set));
}

// Redis defines such a range only where all scores are equal. Elsewhere we too give a run of
// elements, which is the right one if the members rise with the scores.
RankRange ElementRange::ranks_in(const SortedSet& set, const Between<LexCut>& cuts) const {
  const double score = set.at(0).element().score();
  if (set.at(set.size() - 1).element().score() == score) {
    return from_until(cuts.lower.count_below(set, score), cuts.upper.count_below(set, score));
  }
  if (set.encoding() == Encoding::kListpack) return first_run_in(set, cuts);
  return from_until(cuts.lower.bisect(set), cuts.upper.bisect(set));
}

// As Redis walks a listpack: past what comes before the range, until an element is beyond it.
RankRange ElementRange::first_run_in(const SortedSet& set, const Between<LexCut>& cuts) const {
  const std::uint64_t size = set.size();
  if (cuts.lower.is_above(set.at(size - 1).element().member()) ||
      !cuts.upper.is_above(set.at(0).element().member())) {
    return {};
  }
  RankRange run;
  bool ended = false;
  set.visit_ranks(0, size, descending_, [&](SortedSet::Element element) {
    const bool low = cuts.lower.is_above(element.member());
    const bool high = !cuts.upper.is_above(element.member());
    if (ended) return;
    if (run.count == 0 && (descending_ ? high : low)) {
      ++run.first;
    } else if (descending_ ? low : high) {
      ended = true;
    } else {
      ++run.count;
    }
  });
  return descending_ ? mirrored(run, size) : run;
}

RankRange limit_ranks(RankRange ranks, std::int64_t offset, std::int64_t count, bool descending) {
  // Negative numbers become huge ones.
  const auto skipped = static_cast<std::uint64_t>(offset);
  if (skipped >= ranks.count) return {};
  RankRange part = {skipped, std::min(static_cast<std::uint64_t>(count), ranks.count - skipped)};
  if (descending) part = mirrored(part, ranks.count);
  return {ranks.first + part.first, part.count};
}

}  // namespace spillway
