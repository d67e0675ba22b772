#pragma once

#include "storage/rdb/format.h"
#include "storage/rdb/input.h"
#include "storage/rdb/value_visitor.h"

namespace spillway::rdb {

// ValueReader's part for a stream, of any of its five types. Without a visitor, it only checks it.
void read_stream(Input& input, TypeByte type, ValueVisitor* visitor);

}  // namespace spillway::rdb
