#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace spillway::bench {

// Numbers in requests have a fixed width, so that a rendered request can be patched in place.
constexpr std::size_t kDigits = 10;
constexpr std::uint64_t kDigitsBound = 10'000'000'000;

// Writes `kDigits` bytes, with leading zeros. The first eight are worked out side by side in one
// word: two halves of four digits, then four quarters of two, then eight bytes of one.
inline void put_digits(char* out, std::uint64_t number) {
  static_assert(std::endian::native == std::endian::little);
  const std::uint64_t leading = number / 100;
  const std::uint64_t halves = leading / 10'000 | (leading % 10'000) << 32;
  const std::uint64_t hundreds = (halves * 10'486 >> 20) & 0x0000007f'0000007f;
  const std::uint64_t quarters = hundreds | (halves - hundreds * 100) << 16;
  const std::uint64_t tens = (quarters * 103 >> 10) & 0x000f'000f'000f'000f;
  const std::uint64_t text = tens | (quarters - tens * 10) << 8 | 0x30303030'30303030;
  const auto last = static_cast<std::uint16_t>(number / 10 % 10 | (number % 10) << 8 | 0x3030);
  std::memcpy(out, &text, sizeof text);
  std::memcpy(out + sizeof text, &last, sizeof last);
}

}  // namespace spillway::bench
