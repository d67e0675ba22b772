#include "rdb/value_writers.h"
#include "values/list/list.h"

namespace spillway::rdb {

void write_list(RdbWriter& out, std::string_view name, Body& body) {
  const List list(body);
  out.begin_key(TypeByte::kList, name, body.head().expiry);
  out.put_length(list.size());
  for (Cursor cursor = list.at(0); cursor.valid(); cursor.next()) out.put_string(cursor.value());
}

}  // namespace spillway::rdb
