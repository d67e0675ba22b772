#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace spillway {

using UnixMillis = std::chrono::sys_time<std::chrono::milliseconds>;
using Expiry = std::optional<UnixMillis>;
using Instant = std::chrono::steady_clock::time_point;

constexpr UnixMillis from_unix_ms(std::int64_t ms) {
  return UnixMillis(std::chrono::milliseconds(ms));
}
constexpr std::int64_t to_unix_ms(UnixMillis time) { return time.time_since_epoch().count(); }

// The machine's clocks. Tests derive one that they advance themselves.
class Clock {
 public:
  virtual ~Clock() = default;

  // For expiry and anything else that users see.
  virtual UnixMillis now() const {
    return std::chrono::time_point_cast<std::chrono::milliseconds>(
        std::chrono::system_clock::now());
  }
  // For pacing background work: it never jumps.
  virtual Instant instant() const { return std::chrono::steady_clock::now(); }
};

}  // namespace spillway
