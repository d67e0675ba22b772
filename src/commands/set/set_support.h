#pragma once

#include "config/settings.h"
#include "spillway/resp/reply_writer.h"
#include "values/set/set.h"

// What all commands on sets share.
namespace spillway {

inline SetLimits set_limits(const Settings& settings) {
  return {.intset_entries = settings.set_max_intset_entries,
          .listpack_entries = settings.set_max_listpack_entries,
          .listpack_member_bytes = settings.set_max_listpack_value_bytes};
}

inline void reply_members(resp::ReplyWriter& reply, const Set& set) {
  reply.set(set.size());
  for (Set::Walk place = set.walk(); place.valid(); place.next()) reply.bulk(place.member());
}

}  // namespace spillway
