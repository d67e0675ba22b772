#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace spillway::resp {

// One element of a RESP2 or RESP3 reply. An aggregate's elements follow it as tokens of their own.
struct Token {
  char marker = 0;
  // The bytes of a bulk string, or else the rest of the line.
  std::string_view text;
  // RESP3's null, or RESP2's null bulk string or array.
  bool null = false;
  // How many elements belong to it: two for each pair of a map.
  std::size_t children = 0;
};

// Takes a token off the front of `input`, or leaves it untouched if the token is not whole yet.
// Throws ProtocolError.
std::optional<Token> take_token(std::string_view& input);

}  // namespace spillway::resp
