#pragma once

#include <cstdint>

namespace spillway {

// A stretch of the log that the store does not have yet, and that a restart would replay.
struct LogTail {
  std::uint64_t commands = 0;
  std::uint64_t bytes = 0;
};

}  // namespace spillway
