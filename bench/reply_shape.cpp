#include "bench/reply_shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "spillway/text.h"

namespace spillway::bench {
namespace {

// In the order of the enumeration.
constexpr std::array<std::string_view, 6> kNames = {"any",    "ok",    "integer",
                                                    "string", "value", "array"};

}  // namespace

ReplyShape parse_reply_shape(std::string_view name) {
  const auto* const found = std::ranges::find(kNames, to_lower(name));
  if (found == kNames.end()) {
    throw std::invalid_argument(
        fmt::format("unknown reply shape {}: use {}", quote(name), fmt::join(kNames, ", ")));
  }
  return static_cast<ReplyShape>(found - kNames.begin());
}

std::string_view name_of(ReplyShape shape) { return kNames.at(static_cast<std::size_t>(shape)); }

bool fits(const resp::Token& token, ReplyShape shape, std::uint64_t key, const Values& values) {
  if (token.null) return shape != ReplyShape::kOk;
  switch (shape) {
    case ReplyShape::kAny:
      return token.marker != '-';
    case ReplyShape::kOk:
      return token.marker == '+' && token.text == "OK";
    case ReplyShape::kInteger:
      return token.marker == ':';
    case ReplyShape::kString:
      return token.marker == '$' || token.marker == '+';
    case ReplyShape::kValue:
      return token.marker == '$' && values.belongs_to(token.text, key);
    case ReplyShape::kArray:
      return token.marker == '*';
  }
  return false;
}

}  // namespace spillway::bench
