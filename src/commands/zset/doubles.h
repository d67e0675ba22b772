#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "commands/errors.h"
#include "spillway/resp/reply_writer.h"

// Doubles as Redis reads and prints them.
namespace spillway {

// Takes hexadecimal and infinities too, but not NaN, nor what overflows or rounds to zero.
std::optional<double> parse_double(std::string_view text);
// The same, but throws CommandError.
double to_double(std::string_view text, const char* error = errors::kNotFloat);
// As an end of a range is read, which is laxer: nothing at all is 0, and any size will do.
std::optional<double> parse_double_bound(std::string_view text);

// A double's text, with no allocation. A view of it lives as long as this object.
class DoubleText {
 public:
  // Not for NaN.
  explicit DoubleText(double number);
  // As "%.17g" prints it.
  static DoubleText with_17_digits(double number);

  operator std::string_view() const { return {text_.data(), size_}; }

 private:
  DoubleText() = default;

  std::array<char, 32> text_;
  std::size_t size_ = 0;
};

inline void reply_double(resp::ReplyWriter& reply, double number) {
  reply.real(DoubleText(number));
}

inline void reply_double_or_null(resp::ReplyWriter& reply, std::optional<double> number) {
  number ? reply_double(reply, *number) : reply.null();
}

}  // namespace spillway
