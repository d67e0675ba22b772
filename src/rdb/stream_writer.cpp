#include "rdb/value_writers.h"
#include "spillway/error.h"

namespace spillway::rdb {

void write_stream(RdbWriter&, std::string_view, Body&) { halt("no key has this type yet"); }

}  // namespace spillway::rdb
