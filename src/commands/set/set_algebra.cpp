#include "commands/set/set_algebra.h"

#include <algorithm>
#include <string>
#include <vector>

#include "keyspace/sorter.h"

namespace spillway {
namespace {

// Whether walking all of `other` costs less than a search in it for each member of `walked`.
bool is_worth_walking(const Set& other, const Set& walked) {
  constexpr std::uint64_t kStepsPerSearch = 16;
  return walked.in_index_order() && other.size() / kStepsPerSearch <= walked.size();
}

// Walks several sets that are in index order as one. A member comes once for each that has it.
class Merge {
 public:
  explicit Merge(Sets sets) {
    for (const Set* set : sets) {
      if (set->in_index_order()) walks_.push_back(set->walk());
    }
    heap_.reserve(walks_.size());
    for (Set::Walk& walk : walks_) heap_.push_back(&walk);
    std::ranges::make_heap(heap_, later);
  }

  bool valid() const { return !heap_.empty(); }
  std::string_view key() const { return heap_.front()->index_key(); }
  void next() {
    std::ranges::pop_heap(heap_, later);
    heap_.back()->next();
    if (!heap_.back()->valid()) return heap_.pop_back();
    std::ranges::push_heap(heap_, later);
  }

 private:
  static bool later(const Set::Walk* left, const Set::Walk* right) {
    return left->index_key() > right->index_key();
  }

  std::vector<Set::Walk> walks_;
  std::vector<Set::Walk*> heap_;
};

void visit_union_keys(Unit& unit, Sets sets, absl::FunctionRef<void(std::string_view)> visit) {
  Sorter compact(unit);
  for (const Set* set : sets) {
    if (set->in_index_order()) continue;
    for (Set::Walk place = set->walk(); place.valid(); place.next()) {
      compact.add({.key = member_index::key_of(place.member())});
    }
  }
  std::string last;
  const auto visit_once = [&](std::string_view key) {
    if (key != last) visit(last.assign(key));
  };
  Merge merge(sets);
  compact.visit_sorted([&](const Record& record) {
    for (; merge.valid() && merge.key() < record.key; merge.next()) visit_once(merge.key());
    visit_once(record.key);
    return true;
  });
  for (; merge.valid(); merge.next()) visit_once(merge.key());
}

// Moves `follower` up to `key`, and tells whether it has that.
bool catch_up(Set::Walk& follower, std::string_view key) {
  for (; follower.valid(); follower.next()) {
    if (const int order = follower.index_key().compare(key); order >= 0) return order == 0;
  }
  return false;
}

}  // namespace

void visit_union(Unit& unit, Sets sets, absl::FunctionRef<void(std::string_view)> visit) {
  visit_union_keys(unit, sets, [&](std::string_view key) { visit(member_index::member_of(key)); });
}

void visit_intersection(Sets sets, absl::FunctionRef<bool(std::string_view)> visit) {
  const Set& first = *sets.front();
  std::vector<Set::Walk> followers;
  absl::InlinedVector<const Set*, 8> searched;
  for (const Set* other : sets.subspan(1)) {
    if (other->in_index_order() && is_worth_walking(*other, first)) {
      followers.push_back(other->walk());
    } else {
      searched.push_back(other);
    }
  }
  for (Set::Walk place = first.walk(); place.valid(); place.next()) {
    const auto follows = [&](Set::Walk& other) { return catch_up(other, place.index_key()); };
    if (!std::ranges::all_of(followers, follows)) continue;
    const std::string_view member = place.member();
    const auto has = [&](const Set* other) { return other->contains(member); };
    if (std::ranges::all_of(searched, has) && !visit(member)) return;
  }
}

void visit_difference(Unit& unit, Sets sets, absl::FunctionRef<void(std::string_view)> visit) {
  const Set& first = *sets.front();
  absl::InlinedVector<const Set*, 8> walked;
  absl::InlinedVector<const Set*, 8> searched;
  for (const Set* other : sets.subspan(1)) {
    (is_worth_walking(*other, first) ? walked : searched).push_back(other);
  }
  Set::Walk place = first.walk();
  const auto visit_unless_found = [&] {
    const std::string_view member = place.member();
    const auto has = [&](const Set* other) { return other->contains(member); };
    if (std::ranges::none_of(searched, has)) visit(member);
  };
  visit_union_keys(unit, walked, [&](std::string_view key) {
    for (; place.valid() && place.index_key() < key; place.next()) visit_unless_found();
    if (place.valid() && place.index_key() == key) place.next();
  });
  for (; place.valid(); place.next()) visit_unless_found();
}

}  // namespace spillway
