#pragma once

#include <cstdint>

#include "commands/sort/sort_request.h"
#include "commands/sort/sort_source.h"

namespace spillway {

// Whether every Redis would pick the same elements in the same order.
enum class Repeatable : std::uint8_t { kYes, kNo };

// Visits the elements that the request selects, in its order. `visit` may let go of all keys. If a
// weight is no number, it throws CommandError before the first visit.
Repeatable visit_in_order(CommandContext& ctx, const SortSource& source, const SortRequest& request,
                          SortSource::Visit visit);

}  // namespace spillway
