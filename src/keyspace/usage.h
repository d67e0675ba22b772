#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "config/settings.h"
#include "spillway/clock.h"
#include "spillway/fast_random.h"

namespace spillway {

// When a key was last used, and how often it is.
struct Usage {
  std::uint32_t second : 24 = 0;
  // Logarithmic, on the scale of Redis's OBJECT FREQ.
  std::uint32_t counter : 8 = 0;
};

// Keeps both measures under every policy, so that the policy can change at any time.
class UsageMeter {
 public:
  void configure(const Settings& settings) {
    log_factor_ = settings.lfu_log_factor;
    decay_seconds_ = std::uint64_t{settings.lfu_decay_minutes} * 60;
    reads_renew_ = settings.maxmemory_policy != MemoryPolicy::kAllKeysLrm &&
                   settings.maxmemory_policy != MemoryPolicy::kVolatileLrm;
  }
  // It never goes back, or the keys just used would seem the idlest of all.
  void set_time(UnixMillis now) {
    second_ = std::max(second_, static_cast<std::uint32_t>(to_unix_ms(now) / 1000));
  }

  Usage of_new_key() const { return {second_ & kSecondMask, kFirstCount}; }
  // One use short of a new key, so that a key which is read once displaces no other.
  Usage of_loaded_key() const { return {second_ & kSecondMask, kFirstCount - 1}; }

  void set(Usage& usage, std::chrono::seconds idle, std::uint8_t count) const {
    const auto seconds =
        static_cast<std::uint32_t>(std::min<std::int64_t>(idle.count(), kSecondMask / 2));
    usage = {(second_ - seconds) & kSecondMask, count};
  }

  void note_read(Usage& usage) {
    if (reads_renew_) note_write(usage);
  }
  void note_write(Usage& usage) {
    const std::uint32_t count = frequency(usage);
    const std::uint64_t odds =
        std::uint64_t{std::max(count, kFirstCount) - kFirstCount} * log_factor_;
    const bool rises = count < 255 && random_.below(odds + 1) == 0;
    usage = {second_ & kSecondMask, (count + (rises ? 1 : 0)) & 0xff};
  }

  std::chrono::seconds idle_time(Usage usage) const {
    return std::chrono::seconds(idle_seconds(usage));
  }
  std::uint8_t frequency(Usage usage) const {
    const std::uint64_t count = usage.counter;
    // Counted from the start of a minute, so that a key in use decays too.
    const std::uint64_t idle = (idle_seconds(usage) + 59 - second_ % 60) / 60 * 60;
    if (idle < decay_seconds_ || decay_seconds_ == 0) return static_cast<std::uint8_t>(count);
    return static_cast<std::uint8_t>(count - std::min(count, idle / decay_seconds_));
  }

 private:
  static constexpr std::uint32_t kSecondMask = (1U << 24) - 1;
  static constexpr std::uint32_t kFirstCount = 5;

  std::uint32_t idle_seconds(Usage usage) const { return (second_ - usage.second) & kSecondMask; }

  std::uint32_t second_ = 0;
  std::uint32_t log_factor_ = 0;
  std::uint64_t decay_seconds_ = 0;
  bool reads_renew_ = true;
  FastRandom random_;
};

}  // namespace spillway
