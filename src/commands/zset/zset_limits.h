#pragma once

#include "config/settings.h"
#include "values/zset/sorted_set.h"

namespace spillway {

inline SortedSet::Limits zset_limits(const Settings& settings) {
  return {settings.zset_max_listpack_entries, settings.zset_max_listpack_value_bytes};
}

}  // namespace spillway
