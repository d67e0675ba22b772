#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace spillway {

// One part of a command's syntax, in the terms of COMMAND DOCS.
struct Parameter {
  enum class Kind : std::uint8_t { kValue, kWord, kChoice, kBlock };

  Kind kind = Kind::kValue;
  std::string name;
  // The word that comes before it, or that it is.
  std::string token;
  // Of a choice or a block.
  std::vector<Parameter> parts;
  bool optional = false;
  bool repeats = false;
  // Each repetition has the token.
  bool token_repeats = false;
};

// Reads a row's `usage`, which is made of:
//
//   WORD  <value>  [optional part]  <required part>  (required part)
//   [A | B <b>]    a choice. Outside of brackets, it is between its two neighbours: <id>|$
//   [A <a> ...]    any number of times
//   <a> [<a> ...]  once or more
std::vector<Parameter> parse_usage(std::string_view usage);

}  // namespace spillway
