#pragma once

#include <absl/numeric/int128.h>

#include <cstdint>

namespace spillway::bench {

// Spreads a number over all 64 bits: SplitMix64's finaliser.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// Maps evenly spread bits to [0, bound) without a division.
inline std::uint64_t scale_below(std::uint64_t bits, std::uint64_t bound) {
  return absl::Uint128High64(absl::uint128(bits) * bound);
}

// A generator that costs about a nanosecond a draw, several times less than those of <random>.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(scramble(seed)) {}

  std::uint64_t bits() { return scramble(state_ += 0x9e3779b97f4a7c15); }
  std::uint64_t below(std::uint64_t bound) { return scale_below(bits(), bound); }
  // In [0, 1).
  double fraction() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

 private:
  std::uint64_t state_;
};

}  // namespace spillway::bench
