#include "rdb/value_writers.h"
#include "values/zset/sorted_set.h"

namespace spillway::rdb {

void write_zset(RdbWriter& out, std::string_view name, Body& body) {
  const SortedSet set(body);
  out.begin_key(TypeByte::kZset, name, body.head().expiry);
  out.put_length(set.size());
  // From the top, so that Redis loads each at the head of its skiplist, without a search.
  set.visit_ranks(0, set.size(), /*descending=*/true, [&](SortedSet::Element element) {
    out.put_string(element.member());
    out.put_little_endian(element.score());
  });
}

}  // namespace spillway::rdb
