#pragma once

#include <cstdint>
#include <string_view>

#include "bench/values.h"
#include "spillway/resp/reply_reader.h"

namespace spillway::bench {

// What a command should answer. No shape admits an error, and all but kOk admit a null.
enum class ReplyShape : std::uint8_t { kAny, kOk, kInteger, kString, kValue, kArray };

// Throws std::invalid_argument.
ReplyShape parse_reply_shape(std::string_view name);
std::string_view name_of(ReplyShape shape);

// Judges the first token of a reply to a request about `key`.
bool fits(const resp::Token& token, ReplyShape shape, std::uint64_t key, const Values& values);

}  // namespace spillway::bench
