#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace spillway::bench {

// Numbers in requests have a fixed width, so that a rendered request can be patched in place.
constexpr std::size_t kDigits = 10;
constexpr std::uint64_t kDigitsBound = 10'000'000'000;

// Writes `kDigits` bytes, with leading zeros.
inline void put_digits(char* out, std::uint64_t number) {
  static constexpr auto kPairs = [] {
    std::array<std::array<char, 2>, 100> pairs{};
    for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
      pairs[pair] = {static_cast<char>('0' + pair / 10), static_cast<char>('0' + pair % 10)};
    }
    return pairs;
  }();
  const auto high = static_cast<std::uint32_t>(number / 10'000);
  const auto low = static_cast<std::uint32_t>(number % 10'000);
  std::memcpy(out, kPairs[high / 10'000].data(), 2);
  std::memcpy(out + 2, kPairs[high / 100 % 100].data(), 2);
  std::memcpy(out + 4, kPairs[high % 100].data(), 2);
  std::memcpy(out + 6, kPairs[low / 100].data(), 2);
  std::memcpy(out + 8, kPairs[low % 100].data(), 2);
}

}  // namespace spillway::bench
