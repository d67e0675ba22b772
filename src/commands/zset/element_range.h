#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

#include "commands/rank_range.h"
#include "values/zset/sorted_set.h"

namespace spillway {

enum class RangeBy : std::uint8_t { kRank, kScore, kLex };

// The elements of a sorted set between two ends that a request gives. It views their text.
class ElementRange {
 public:
  // `start` is the end at which a walk begins, so the higher one if `descending`. Throws Redis's
  // errors.
  ElementRange(RangeBy by, std::string_view start, std::string_view stop, bool descending = false);

  // Counted from the lowest element, whatever the direction.
  RankRange ranks_in(const SortedSet& set) const;

 private:
  struct Indexes {
    std::int64_t start;
    std::int64_t stop;
  };
  // Both kinds of cut part a set in two: just before their value, or just `after` it.
  struct ScoreCut {
    double score;
    bool after;

    static ScoreCut parse(std::string_view text, bool upper);
    std::uint64_t count_below(const SortedSet& set) const;
  };
  struct LexCut {
    std::string_view member;
    bool after;
    // It lies before or after all members.
    bool outermost;

    static LexCut parse(std::string_view text, bool upper);
    bool is_above(std::string_view other) const;
    std::uint64_t count_below(const SortedSet& set, double only_score) const;
    std::uint64_t bisect(const SortedSet& set) const;
  };
  template <typename Cut>
  struct Between {
    Cut lower;
    Cut upper;
  };

  RankRange ranks_in(const SortedSet& set, const Indexes& indexes) const;
  static RankRange ranks_in(const SortedSet& set, const Between<ScoreCut>& cuts);
  RankRange ranks_in(const SortedSet& set, const Between<LexCut>& cuts) const;
  RankRange first_run_in(const SortedSet& set, const Between<LexCut>& cuts) const;

  std::variant<Indexes, Between<ScoreCut>, Between<LexCut>> ends_;
  bool descending_;
};

// What is left of `ranks` after skipping `offset` and taking at most `count`, from the top if
// `descending`. A negative offset leaves nothing, and a negative count takes all.
RankRange limit_ranks(RankRange ranks, std::int64_t offset, std::int64_t count, bool descending);

}  // namespace spillway
