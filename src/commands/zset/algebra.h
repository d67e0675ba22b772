#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "commands/opened.h"
#include "values/set/set.h"
#include "values/zset/sorted_set.h"

// Unions, intersections and differences of sorted sets, in bounded memory. Each visits the members
// of its result in no set order, until the visitor returns false.
namespace spillway::zset_algebra {

// A sorted set, or a plain set whose scores all count as 1. A missing key is empty.
class Operand {
 public:
  // A key of another type raises WRONGTYPE.
  explicit Operand(const Key& key);

  std::uint64_t size() const;
  std::optional<double> score(std::string_view member) const;
  void visit_members(SortedSet::Visitor visit) const;

  double weight = 1;

 private:
  using Value = std::variant<Opened<SortedSet>, Opened<Set>>;
  static Value open(const Key& key);

  Value value_;
};

// How a member's weighted scores combine. kCount sums the weights alone.
enum class Aggregate : std::uint8_t { kSum, kMin, kMax, kCount };

// There is at least one operand. They may be left in another order.
using Operands = std::span<const Operand*>;

void visit_union(Unit& unit, Operands operands, Aggregate aggregate, SortedSet::Visitor visit);
void visit_intersection(Operands operands, Aggregate aggregate, SortedSet::Visitor visit);
// The members that only the first has, with their scores there.
void visit_difference(Unit& unit, Operands operands, SortedSet::Visitor visit);

}  // namespace spillway::zset_algebra
