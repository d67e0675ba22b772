#include "commands/zset/doubles.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "commands/numbers.h"
#include "commands/zset/grisu.h"
#include "spillway/error.h"

namespace spillway {
namespace {

// The usual forms, without a copy.
std::optional<double> parse_plain(std::string_view text) {
  if (text == "+inf") text.remove_prefix(1);
  double number = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || stop != text.end() || std::isnan(number)) return std::nullopt;
  return number;
}

// Leaves `errno` as strtod does.
std::optional<double> parse_as_c_does(const std::string& text) {
  char* stop = nullptr;
  errno = 0;
  const double number = std::strtod(text.c_str(), &stop);
  if (stop != text.c_str() + text.size() || std::isnan(number)) return std::nullopt;
  return number;
}

char* put(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

// Redis's choice between plain and scientific notation.
char* put_decimal(char* out, DecimalFloat number) {
  const Decimal text(number.digits);
  const std::string_view digits = text;
  const int whole_digits = static_cast<int>(digits.size()) + number.exponent;
  const int magnitude = std::abs(whole_digits - 1);
  if (number.exponent >= 0 && number.exponent < 8) {
    return std::fill_n(put(out, digits), number.exponent, '0');
  }
  if (number.exponent < 0 && (number.exponent > -7 || magnitude < 4)) {
    if (whole_digits <= 0) return put(std::fill_n(put(out, "0."), -whole_digits, '0'), digits);
    const auto point = static_cast<std::size_t>(whole_digits);
    return put(put(put(out, digits.substr(0, point)), "."), digits.substr(point));
  }
  out = put(out, digits.substr(0, 1));
  if (digits.size() > 1) out = put(put(out, "."), digits.substr(1));
  return put(put(out, whole_digits > 0 ? "e+" : "e-"), Decimal(magnitude));
}

}  // namespace

std::optional<double> parse_double(std::string_view text) {
  if (const std::optional<double> number = parse_plain(text)) return number;
  if (text.empty() || absl::ascii_isspace(static_cast<unsigned char>(text.front()))) {
    return std::nullopt;
  }
  const std::string terminated(text);
  const std::optional<double> number = parse_as_c_does(terminated);
  if (number && errno == ERANGE && (std::isinf(*number) || *number == 0)) return std::nullopt;
  return number;
}

double to_double(std::string_view text, const char* error) {
  const std::optional<double> number = parse_double(text);
  if (!number) throw CommandError(error);
  return *number;
}

std::optional<double> parse_double_bound(std::string_view text) {
  if (const std::optional<double> number = parse_plain(text)) return number;
  return parse_as_c_does(std::string(errors::up_to_zero_byte(text)));
}

DoubleText::DoubleText(double number) {
  char* out = text_.data();
  if (std::signbit(number)) *out++ = '-';
  const double magnitude = std::abs(number);
  if (std::isinf(magnitude)) {
    out = put(out, "inf");
  } else if (magnitude <= 0x1p62 &&
             static_cast<double>(static_cast<std::int64_t>(magnitude)) == magnitude) {
    out = std::to_chars(out, text_.end(), static_cast<std::int64_t>(magnitude)).ptr;
  } else {
    out = put_decimal(out, grisu2(magnitude));
  }
  size_ = static_cast<std::size_t>(out - text_.data());
}

DoubleText DoubleText::with_17_digits(double number) {
  DoubleText result;
  auto& text = result.text_;
  const auto printed =
      std::to_chars(text.begin(), text.end(), number, std::chars_format::general, 17);
  result.size_ = static_cast<std::size_t>(printed.ptr - text.begin());
  return result;
}

}  // namespace spillway
