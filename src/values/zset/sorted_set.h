#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "values/encoding.h"
#include "values/member_index.h"
#include "values/tree.h"
#include "values/zset/score_code.h"

namespace spillway {

// Members in the order of their scores, and then of their bytes. Ranks count from the lowest. No
// score may be NaN, and -0 is stored as 0.
//
// Its tree has a record for each member in the score index, whose key is the score's code and the
// member. From the "skiplist" encoding on, the member index comes before that, with the code as
// each value. Until then a member is found by walking.
//
// What is given to an edit must not view this set. An edit spoils all of its places and views.
class SortedSet {
 public:
  static constexpr ValueType kType = ValueType::kZset;

  // What the "listpack" encoding may hold. Only adding a member looks at them.
  struct Limits {
    std::uint64_t entries_max;
    std::uint64_t member_bytes_max;

    bool admit(std::uint64_t entries, std::string_view member) const {
      return entries <= entries_max && member.size() <= member_bytes_max;
    }
  };

  // A view of a key of the score index.
  struct Element {
    std::string_view key;

    std::string_view member() const { return key.substr(score_code::Reader(key).size()); }
    double score() const { return score_code::decode(key); }
  };

  // A place in score order. Its element lasts until it moves or goes.
  struct Walk {
    Cursor cursor;

    // False past either end, from where it cannot move.
    bool valid() const { return cursor.valid() && !member_index::owns(cursor.key()); }
    Element element() const { return {cursor.key()}; }
    void next() { cursor.next(); }
    void previous() { cursor.previous(); }
  };

  // Where a member is, or where it belongs.
  struct Place {
    Cursor cursor;
    std::string_view member;
    std::optional<double> score;
  };

  using Visitor = absl::FunctionRef<bool(std::string_view member, double score)>;

  explicit SortedSet(Body& body, Limits limits = {}) : tree_(body), limits_(limits) {}

  Encoding encoding() const { return tree_.meta<Encoding>(); }
  std::uint64_t size() const { return indexed() ? tree_.size() / 2 : tree_.size(); }
  bool empty() const { return tree_.empty(); }
  std::uint64_t estimate_bytes() const { return tree_.estimate_bytes(/*samples=*/4); }

  Place find(std::string_view member) const;
  std::optional<double> score(std::string_view member) const { return find(member).score; }
  // Of a member that is there.
  std::uint64_t rank(const Place& place) const;
  // The number of elements that sort before this one, which need not exist.
  std::uint64_t count_below(double score, std::string_view member = {}) const;
  // The number whose scores are not greater.
  std::uint64_t count_up_to(double score) const;

  // `rank` may be at most the size.
  Walk at(std::uint64_t rank) const { return {tree_.at(tree_.size() - size() + rank)}; }
  // The first element whose score is not less.
  Walk seek(double score) const { return {tree_.seek(score_code::encode(score))}; }

  // Calls `visit(element)` for `count` ranks from `first` up, which must exist: the highest of them
  // first if `descending`.
  template <typename Visit>
  void visit_ranks(std::uint64_t first, std::uint64_t count, bool descending, Visit visit) const {
    if (count == 0) return;
    for (Walk walk = at(descending ? first + count - 1 : first);;) {
      visit(walk.element());
      if (--count == 0) return;
      descending ? walk.previous() : walk.next();
    }
  }
  // Until `visit` returns false. A large set goes in member_index order, in which looking its
  // members up in another reads each page once.
  void visit_members(Visitor visit) const;
  // As member_index::scan does. A "listpack" is all visited at once, in score order.
  std::uint64_t scan(std::uint64_t cursor, std::uint64_t count,
                     absl::FunctionRef<void(std::string_view member, double score)> visit) const;

  // Reads the pages that it would take to give the member this score, or to remove it.
  void read_pages_for(const Place& place, std::optional<double> score) const;
  // Makes no edit if the member has this score already.
  void put(const Place& place, double score);
  // Both tell whether the size changed.
  bool add(std::string_view member, double score);
  bool remove(std::string_view member);
  // The ranks must exist.
  void remove_ranks(std::uint64_t first, std::uint64_t count);
  // Makes `target`, which has no value yet, what `remove_ranks` would leave: some, but not all.
  void copy_without_ranks(std::uint64_t first, std::uint64_t count, Body& target) const;

  // The key of an element in the score index.
  static TreeKey score_key(double score, std::string_view member) {
    TreeKey key = score_code::encode(score);
    key.append(member);
    return key;
  }

 private:
  bool indexed() const { return encoding() == Encoding::kSkiplist; }
  Cursor walk_to(std::string_view member) const;
  void index_members();

  Tree tree_;
  Limits limits_;
};

}  // namespace spillway
