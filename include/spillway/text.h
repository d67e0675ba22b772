#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spillway {

// Accepts only the form that the number prints in, as Redis does: no "+", blanks or leading zeros.
std::optional<std::int64_t> parse_integer(std::string_view text);

// ASCII only.
bool equals_ignoring_case(std::string_view left, std::string_view right);
std::string to_lower(std::string_view text);

// Splits a line by the quoting rules of inline commands and redis.conf. Nothing if the quotes are
// unbalanced.
std::optional<std::vector<std::string>> split_words(std::string_view line);

// One printable word in double quotes that `split_words` reads back: for logs and messages.
std::string quote(std::string_view bytes);

}  // namespace spillway
