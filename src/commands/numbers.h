#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "commands/errors.h"
#include "spillway/error.h"
#include "spillway/text.h"

// Numbers as Redis reads and prints them. What does not parse throws CommandError with `error`.
namespace spillway {

// Both ends are included.
struct IntegerRange {
  std::int64_t min = std::numeric_limits<std::int64_t>::min();
  std::int64_t max = std::numeric_limits<std::int64_t>::max();
};

constexpr IntegerRange kInt32Range = {std::numeric_limits<std::int32_t>::min(),
                                      std::numeric_limits<std::int32_t>::max()};

inline std::int64_t to_integer(std::string_view text, const char* error = errors::kNotInteger) {
  const std::optional<std::int64_t> number = parse_integer(text);
  if (!number) throw CommandError(error);
  return *number;
}

// Without an `error`, a number out of range gets one that names the range.
std::int64_t to_integer(std::string_view text, IntegerRange range, const char* error = nullptr);

// Takes hexadecimal and infinities too, but not NaN.
long double to_long_double(std::string_view text, const char* error = errors::kNotFloat);

std::uint64_t to_cursor(std::string_view text);

inline std::int64_t checked_add(std::int64_t left, std::int64_t right, const char* error) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(left, right, &sum)) throw CommandError(error);
  return sum;
}

// An integer's digits, with no allocation. A view of them lives as long as this object.
class Decimal {
 public:
  template <std::integral Integer>
  explicit Decimal(Integer number) {
    const char* const end = std::to_chars(digits_.begin(), digits_.end(), number).ptr;
    size_ = static_cast<std::size_t>(end - digits_.begin());
  }

  operator std::string_view() const { return {digits_.data(), size_}; }

 private:
  std::array<char, 20> digits_;
  std::size_t size_;
};

template <std::integral Integer>
Decimal to_decimal(Integer number) {
  return Decimal(number);
}

// Of a finite number: at most 17 places, and never an exponent.
std::string to_decimal(long double number);

}  // namespace spillway
