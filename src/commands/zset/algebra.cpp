#include "commands/zset/algebra.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "commands/errors.h"
#include "keyspace/sorter.h"
#include "spillway/error.h"

namespace spillway::zset_algebra {
namespace {

double zero_if_nan(double score) { return std::isnan(score) ? 0 : score; }

double weighted(const Operand& operand, double score, Aggregate aggregate) {
  return aggregate == Aggregate::kCount ? operand.weight : operand.weight * score;
}

// Only `next` may be NaN.
double combined(double total, double next, Aggregate aggregate) {
  if (aggregate == Aggregate::kMin) return std::min(total, next);
  if (aggregate == Aggregate::kMax) return std::max(total, next);
  return zero_if_nan(total + next);
}

// Redis combines scores in this order, which decides how a sum is rounded.
void put_smallest_first(Operands operands) {
  std::ranges::stable_sort(operands, {}, &Operand::size);
}

// Brings together the scores that each member is given.
class ScoreGatherer {
 public:
  explicit ScoreGatherer(Unit& unit) : sorter_(unit) {}

  template <typename Adjust>
  void add(const Operand& operand, Adjust adjust) {
    operand.visit_members([&](std::string_view member, double score) {
      const double adjusted = adjust(score);
      sorter_.add({member_index::key_of(member),
                   {reinterpret_cast<const char*>(&adjusted), sizeof adjusted}});
      return true;
    });
  }

  // Folds each member's scores with `combine`, in the order in which they were added.
  template <typename Combine>
  void visit_totals(Combine combine, SortedSet::Visitor visit) {
    std::string key;
    double total = 0;
    bool wanted = true;
    const auto finish_member = [&] {
      if (wanted && !key.empty()) wanted = visit(member_index::member_of(key), total);
    };
    sorter_.visit_sorted([&](const Record& record) {
      const auto score = load<double>(record.value.data());
      if (record.key == key) {
        total = combine(total, score);
      } else {
        finish_member();
        key = record.key;
        total = score;
      }
      return wanted;
    });
    finish_member();
  }

 private:
  Sorter sorter_;
};

// Whether looking each member of the first up in all the others beats sorting them all.
bool lookups_are_cheaper(Operands operands) {
  constexpr std::uint64_t kLookupsPerSortedMember = 2;
  std::uint64_t members = 0;
  for (const Operand* operand : operands) members += operand->size();
  return operands.front()->size() * (operands.size() - 1) <= kLookupsPerSortedMember * members;
}

}  // namespace

Operand::Operand(const Key& key) : value_(open(key)) {}

Operand::Value Operand::open(const Key& key) {
  if (!key.exists() || key.type() == SortedSet::kType) return Value(std::in_place_index<0>, key);
  if (key.type() != Set::kType) throw CommandError(errors::kWrongType);
  return Value(std::in_place_index<1>, key);
}

std::uint64_t Operand::size() const {
  return std::visit([](const auto& set) { return set.size(); }, value_);
}

std::optional<double> Operand::score(std::string_view member) const {
  if (const auto* sorted = std::get_if<Opened<SortedSet>>(&value_)) return sorted->score(member);
  return std::get<Opened<Set>>(value_).contains(member) ? std::optional(1.0) : std::nullopt;
}

void Operand::visit_members(SortedSet::Visitor visit) const {
  if (const auto* sorted = std::get_if<Opened<SortedSet>>(&value_)) {
    return sorted->visit_members(visit);
  }
  Set::Walk walk = std::get<Opened<Set>>(value_).walk();
  while (walk.valid() && visit(walk.member(), 1)) walk.next();
}

void visit_union(Unit& unit, Operands operands, Aggregate aggregate, SortedSet::Visitor visit) {
  put_smallest_first(operands);
  ScoreGatherer scores(unit);
  for (const Operand* operand : operands) {
    scores.add(*operand,
               [&](double score) { return zero_if_nan(weighted(*operand, score, aggregate)); });
  }
  scores.visit_totals([&](double total, double next) { return combined(total, next, aggregate); },
                      visit);
}

void visit_intersection(Operands operands, Aggregate aggregate, SortedSet::Visitor visit) {
  put_smallest_first(operands);
  const Operand& smallest = *operands.front();
  smallest.visit_members([&](std::string_view member, double first_score) {
    double total = zero_if_nan(weighted(smallest, first_score, aggregate));
    for (const Operand* other : operands.subspan(1)) {
      const std::optional<double> score = other->score(member);
      if (!score) return true;
      total = combined(total, weighted(*other, *score, aggregate), aggregate);
    }
    return visit(member, total);
  });
}

void visit_difference(Unit& unit, Operands operands, SortedSet::Visitor visit) {
  const Operands others = operands.subspan(1);
  if (lookups_are_cheaper(operands)) {
    return operands.front()->visit_members([&](std::string_view member, double score) {
      const auto has_member = [&](const Operand* other) {
        return other->score(member).has_value();
      };
      return std::ranges::any_of(others, has_member) || visit(member, score);
    });
  }
  // NaN, which no real score is, marks the members of the others.
  ScoreGatherer scores(unit);
  scores.add(*operands.front(), [](double score) { return score; });
  for (const Operand* other : others) {
    scores.add(*other, [](double /*score*/) { return std::numeric_limits<double>::quiet_NaN(); });
  }
  scores.visit_totals([](double /*total*/, double mark) { return mark; },
                      [&](std::string_view member, double score) {
                        return std::isnan(score) || visit(member, score);
                      });
}

}  // namespace spillway::zset_algebra
