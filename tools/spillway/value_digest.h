#pragma once

#include <cstdint>
#include <optional>

#include "tools/spillway/rdb_file.h"

namespace spillway::tool {

// Reads the value of the file's last key, and returns a hash of what it holds, which depends on
// neither its encoding nor the order of its members. Fields that expire before `as_of` are left
// out. Nothing for a collection that is then empty, since no server would keep its key.
std::optional<std::uint64_t> digest_value(RdbFile& file, const RdbRecord& key, UnixMillis as_of);

}  // namespace spillway::tool
