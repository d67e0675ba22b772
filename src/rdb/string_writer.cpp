#include "rdb/value_writers.h"
#include "values/string/string_value.h"

namespace spillway::rdb {

void write_string(RdbWriter& out, std::string_view name, Body& body) {
  const String string(body);
  out.begin_key(TypeByte::kString, name, body.head().expiry);
  if (!string.chunked()) return out.put_string(body.head().bytes);
  out.put_length(string.size());
  string.visit(0, string.size(), [&](std::string_view piece) { out.put_bytes(piece); });
}

}  // namespace spillway::rdb
