#pragma once

#include <cstddef>
#include <string_view>

#include "spillway/error.h"
#include "spillway/resp/reply_writer.h"

// For commands whose cost a small request could make as large as it likes. See docs/limits.md.
namespace spillway {

// What follows a "*" may be tried at each byte of a name. Throws CommandError if that is too much.
inline void check_glob(std::string_view pattern) {
  constexpr std::size_t kBytesAfterStarMax = 4 * kKiB;
  const std::size_t star = pattern.find('*');
  if (star != std::string_view::npos && pattern.size() - star - 1 > kBytesAfterStarMax) {
    throw CommandError("ERR pattern too complex: over 4096 bytes follow its first '*'");
  }
}

// A long reply leaves memory as its strings are written. One that may have none must call this.
inline void limit_reply_memory(resp::ReplyWriter& reply) {
  if (reply.sink().tail.size() > resp::ReplySink::kTailBytesMax) reply.sink().retire_tail();
}

}  // namespace spillway
