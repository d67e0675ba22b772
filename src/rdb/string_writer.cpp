#include "rdb/value_writers.h"
#include "spillway/error.h"

namespace spillway::rdb {

void write_string(RdbWriter& out, std::string_view name, Body& body) {
  out.begin_key(0, name, body.head().expiry);
  out.put_string(body.head().bytes);
}

}  // namespace spillway::rdb
