#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace spillway {

// What some bytes of an AOF start with. Unlike a client's request, a command here is always an
// array, and each of its line ends is checked.
struct AofEntry {
  enum class Kind : std::uint8_t { kCommand, kAnnotation, kUnfinished, kMalformed };

  Kind kind = Kind::kUnfinished;
  // Its size. If it is unfinished, the least that it can be; if malformed, where the fault is.
  std::uint64_t bytes = 0;
  const char* fault = nullptr;

  // For a command, replaces `words` with views of `input`.
  static AofEntry parse(std::string_view input, std::vector<std::string_view>& words);
};

}  // namespace spillway
