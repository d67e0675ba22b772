#pragma once

#include <absl/functional/function_ref.h>

#include <span>
#include <string_view>

#include "keyspace/unit.h"
#include "values/set/set.h"

// Each visits the members of its result once, in bounded memory. A set may be given twice.
namespace spillway {

using Sets = std::span<const Set* const>;

// In the order of member_index.
void visit_union(Unit& unit, Sets sets, absl::FunctionRef<void(std::string_view)> visit);

// In the order of the first set, which should be the smallest, until `visit` returns false.
void visit_intersection(Sets sets, absl::FunctionRef<bool(std::string_view)> visit);

// The members of the first set that no other has, in its order.
void visit_difference(Unit& unit, Sets sets, absl::FunctionRef<void(std::string_view)> visit);

}  // namespace spillway
