#include "rdb/value_writers.h"
#include "values/set/set.h"

namespace spillway::rdb {

void write_set(RdbWriter& out, std::string_view name, Body& body) {
  const Set set(body);
  out.begin_key(TypeByte::kSet, name, body.head().expiry);
  out.put_length(set.size());
  for (Set::Walk place = set.walk(); place.valid(); place.next()) out.put_string(place.member());
}

}  // namespace spillway::rdb
