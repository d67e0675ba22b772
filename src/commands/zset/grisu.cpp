#include "commands/zset/grisu.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

namespace spillway {
namespace {

using Wide = __uint128_t;

// significand * 2^binary_exponent is nearest to 10^decimal_exponent.
struct PowerOfTen {
  std::uint64_t significand = 0;
  int binary_exponent = 0;
  int decimal_exponent = 0;
};

constexpr int kLeastPower = -348;
constexpr int kPowerStep = 8;

constexpr PowerOfTen power_of_ten(int decimal_exponent) {
  // Kept at 120 bits, so that what the steps lose stays far below the 64 that count.
  Wide significand = Wide{1} << 119;
  int exponent = -119;
  for (int done = 0; done != decimal_exponent; done += decimal_exponent > 0 ? 1 : -1) {
    significand = decimal_exponent > 0 ? significand * 160 : significand * 16 / 10;
    exponent -= 4;
    for (; significand >> 120 != 0; significand >>= 1) ++exponent;
  }
  return {static_cast<std::uint64_t>(((significand >> 55) + 1) >> 1), exponent + 56,
          decimal_exponent};
}

constexpr auto kPowers = [] {
  std::array<PowerOfTen, 87> powers;
  for (std::size_t index = 0; index < powers.size(); ++index) {
    powers[index] = power_of_ten(kLeastPower + kPowerStep * static_cast<int>(index));
  }
  return powers;
}();

std::uint64_t rounded_high_product(std::uint64_t left, std::uint64_t right) {
  return static_cast<std::uint64_t>((Wide{left} * right + (Wide{1} << 63)) >> 64);
}

// In fixed point. What lies up to `width` below `upper` reads back as the number, which is
// `distance` below it.
struct Interval {
  std::uint64_t upper = 0;
  std::uint64_t width = 0;
  std::uint64_t distance = 0;
  int fraction_bits = 0;
  // The power of ten that undoes its scaling.
  int decimal_exponent = 0;
};

Interval scaled_interval(double number) {
  constexpr std::uint64_t kHiddenBit = std::uint64_t{1} << 52;
  constexpr int kFractionBitsMax = 60;
  const auto bits = std::bit_cast<std::uint64_t>(number);
  const auto biased_exponent = static_cast<int>(bits / kHiddenBit);
  const std::uint64_t significand = bits % kHiddenBit + (biased_exponent > 0 ? kHiddenBit : 0);
  const int shift = std::countl_zero(significand);
  const int exponent = std::max(biased_exponent, 1) - 1075 - shift;
  const std::uint64_t value = significand << shift;
  const std::uint64_t gap_above = std::uint64_t{1} << (shift - 1);
  const std::uint64_t gap_below = significand == kHiddenBit ? gap_above / 2 : gap_above;

  const auto fraction_bits = [&](const PowerOfTen& power) {
    return -(exponent + power.binary_exponent + 64);
  };
  const PowerOfTen& power = *std::ranges::partition_point(
      kPowers, [&](const PowerOfTen& tried) { return fraction_bits(tried) > kFractionBitsMax; });
  const std::uint64_t upper = rounded_high_product(value + gap_above, power.significand) - 1;
  const std::uint64_t lower = rounded_high_product(value - gap_below, power.significand) + 1;
  return {upper, upper - lower, upper - rounded_high_product(value, power.significand),
          fraction_bits(power), -power.decimal_exponent};
}

}  // namespace

DecimalFloat grisu2(double number) {
  auto [upper, width, distance, fraction_bits, exponent] = scaled_interval(number);
  // The digits stand `rest` below `upper`, and their last place is worth `unit`.
  std::uint64_t unit = std::uint64_t{1} << fraction_bits;
  std::uint64_t digits = upper >> fraction_bits;
  std::uint64_t rest = upper & (unit - 1);
  if (rest <= width) {
    for (; digits >= 10 && rest + digits % 10 * unit <= width; digits /= 10, ++exponent) {
      rest += digits % 10 * unit;
      unit *= 10;
    }
  } else {
    for (; rest >= width; rest &= unit - 1, --exponent) {
      rest *= 10;
      width *= 10;
      distance *= 10;
      digits = digits * 10 + (rest >> fraction_bits);
    }
  }
  while (rest < distance && width - rest >= unit &&
         (rest + unit < distance || distance - rest > rest + unit - distance)) {
    --digits;
    rest += unit;
  }
  return {digits, exponent};
}

}  // namespace spillway
