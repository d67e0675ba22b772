#pragma once

#include <string_view>

#include "storage/rdb/rdb_writer.h"
#include "values/body.h"

// Each adds a key and its value to an RDB, in the oldest form that holds all of it, and in bounded
// memory. What has expired is written too, since commands later in the log may refer to it. A value
// that the target has no form for throws StorageError.
namespace spillway::rdb {

// Of any type.
void write_value(RdbWriter& out, std::string_view name, Body& body);
// The version that it takes.
unsigned oldest_version(const RdbStyle& style, std::string_view name, Body& body);

void write_string(RdbWriter& out, std::string_view name, Body& body);
void write_hash(RdbWriter& out, std::string_view name, Body& body);
void write_list(RdbWriter& out, std::string_view name, Body& body);
void write_set(RdbWriter& out, std::string_view name, Body& body);
void write_zset(RdbWriter& out, std::string_view name, Body& body);
void write_stream(RdbWriter& out, std::string_view name, Body& body);

unsigned oldest_hash_version(const RdbStyle& style, const Body& body);
unsigned oldest_stream_version(const RdbStyle& style, std::string_view name, Body& body);

}  // namespace spillway::rdb
