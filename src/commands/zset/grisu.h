#pragma once

#include <cstdint>

namespace spillway {

// digits * 10^exponent
struct DecimalFloat {
  std::uint64_t digits = 0;
  int exponent = 0;
};

// Digits that read back as this positive, finite number, by Loitsch's Grisu2. Redis prints these,
// and they are not always the shortest or the nearest, which std::to_chars and fmt would give.
DecimalFloat grisu2(double number);

}  // namespace spillway
