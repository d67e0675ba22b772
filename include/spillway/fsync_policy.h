#pragma once

#include <cstdint>

namespace spillway {

// When the log is synced. Under each, a write is in the kernel's hands before it is acknowledged.
enum class FsyncPolicy : std::uint8_t { kEverySecond, kAlways, kNo };

}  // namespace spillway
