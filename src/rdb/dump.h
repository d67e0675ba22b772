#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "storage/rdb/rdb_writer.h"
#include "values/body.h"

// A value's DUMP payload.
namespace spillway::rdb {

// Nothing if it is longer than `bytes_max`.
std::optional<std::string> dump_value(Body& body, RdbStyle style, std::size_t bytes_max);

// In bounded memory: its size comes first, and then its bytes.
void dump_in_pieces(Body& body, RdbStyle style, absl::FunctionRef<void(std::uint64_t size)> begin,
                    absl::FunctionRef<void(std::string_view piece)> take);

}  // namespace spillway::rdb
