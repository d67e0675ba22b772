#pragma once

#include "commands/opened.h"
#include "commands/rank_range.h"
#include "values/zset/sorted_set.h"

namespace spillway {

// Removes these ranks from a key's sorted set, whose handle is stale afterwards.
void remove_ranks(Unit& unit, Opened<SortedSet>& set, RankRange ranks);

}  // namespace spillway
