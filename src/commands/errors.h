#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// The error replies that several commands share.
namespace spillway::errors {

constexpr const char* kSyntax = "ERR syntax error";
constexpr const char* kWrongType =
    "WRONGTYPE Operation against a key holding the wrong kind of value";
constexpr const char* kNoSuchKey = "ERR no such key";
constexpr const char* kNotInteger = "ERR value is not an integer or out of range";
constexpr const char* kNotFloat = "ERR value is not a valid float";
constexpr const char* kIncrementOverflow = "ERR increment or decrement would overflow";
constexpr const char* kIncrementNotFinite = "ERR increment would produce NaN or Infinity";

constexpr std::size_t kExcerptBytesMax = 128;

// As much of a user's word as Redis repeats in an error. Some errors bound its size as well.
std::string_view up_to_zero_byte(std::string_view word);
std::string_view excerpt(std::string_view word, std::size_t bytes_max = kExcerptBytesMax);

std::string wrong_arity(std::string_view command);
// For a subcommand whose words its row's arity does not rule out.
std::string bad_subcommand(std::string_view container, std::string_view subcommand);

}  // namespace spillway::errors
