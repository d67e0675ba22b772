#pragma once

#include <string_view>

#include "storage/rdb/rdb_writer.h"
#include "values/body.h"

// Each adds a key and its value to an RDB file, in the oldest form that holds all of it, and in
// bounded memory. What has expired is written too, since commands later in the log may refer to it.
namespace spillway::rdb {

void write_string(RdbWriter& out, std::string_view name, Body& body);
void write_hash(RdbWriter& out, std::string_view name, Body& body);
void write_list(RdbWriter& out, std::string_view name, Body& body);
void write_set(RdbWriter& out, std::string_view name, Body& body);
void write_zset(RdbWriter& out, std::string_view name, Body& body);
void write_stream(RdbWriter& out, std::string_view name, Body& body);

}  // namespace spillway::rdb
