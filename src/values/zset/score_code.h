#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "spillway/endian.h"
#include "values/tree_key.h"

// Scores as bytes that sort as the numbers do, and are short for whole numbers. No code is the
// start of another, and each starts with a byte above member_index::kOtherIndex.
//
// The first byte is kZeroTag plus the magnitude's class, or minus it for a negative score, whose
// other bytes are all inverted. From 1 up to 2^53 these hold twice the whole part, plus 1 if a
// fraction follows. Other magnitudes are the 8 bytes of the double.
namespace spillway::score_code {

constexpr int kZeroTag = 0xc0;
// Each class between these two has one more byte for the whole part.
constexpr std::size_t kBelowOne = 1;
constexpr std::size_t kHuge = 9;

// Not for NaN. -0 becomes 0.
TreeKey encode(double score);

// The low bytes of a double that hold its fraction.
constexpr std::size_t fraction_bytes(std::uint64_t whole) {
  return (53 - std::bit_width(whole) + 7) / 8;
}

// The code at the front of some bytes.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes.data() + 1) {
    const int signed_class = load<std::uint8_t>(bytes.data()) - kZeroTag;
    negative_ = signed_class < 0;
    class_ = static_cast<std::size_t>(negative_ ? -signed_class : signed_class);
  }

  std::size_t size() const {
    if (class_ == 0) return 1;
    if (class_ == kBelowOne || class_ == kHuge) return 1 + sizeof(double);
    return 1 + whole_bytes() + (has_fraction() ? fraction_bytes(whole()) : 0);
  }
  double score() const { return negative_ ? -magnitude() : magnitude(); }

 private:
  double magnitude() const {
    if (class_ == 0) return 0;
    if (class_ == kBelowOne || class_ == kHuge) return std::bit_cast<double>(number(0, 8));
    const std::uint64_t whole_part = whole();
    const std::uint64_t fraction =
        has_fraction() ? number(whole_bytes(), fraction_bytes(whole_part)) : 0;
    const auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(whole_part));
    return std::bit_cast<double>(bits | fraction);
  }

  std::size_t whole_bytes() const { return class_ - kBelowOne; }
  std::uint64_t whole() const { return number(0, whole_bytes()) / 2; }
  bool has_fraction() const { return number(whole_bytes() - 1, 1) % 2 == 1; }

  std::uint64_t number(std::size_t offset, std::size_t width) const {
    const std::uint64_t inversion = negative_ ? 0xff : 0;
    std::uint64_t value = 0;
    for (const char* next = rest_ + offset; width > 0; --width) {
      value = value << 8 | (load<std::uint8_t>(next++) ^ inversion);
    }
    return value;
  }

  const char* rest_;
  std::size_t class_ = 0;
  bool negative_ = false;
};

inline double decode(std::string_view bytes) { return Reader(bytes).score(); }

}  // namespace spillway::score_code
