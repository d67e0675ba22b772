#include "commands/numbers.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <cerrno>
#include <cmath>
#include <cstdlib>

namespace spillway {
namespace {

// Room for the largest long double in full.
constexpr std::size_t kNumberBytesMax = 5 * 1024;
constexpr int kDecimalPlaces = 17;

}  // namespace

std::int64_t to_integer(std::string_view text, IntegerRange range, const char* error) {
  const std::int64_t number = to_integer(text, error != nullptr ? error : errors::kNotInteger);
  if (number >= range.min && number <= range.max) return number;
  if (error != nullptr) throw CommandError(error);
  throw CommandError(
      fmt::format("ERR value is out of range, value must between {} and {}", range.min, range.max));
}

long double to_long_double(std::string_view text, const char* error) {
  if (text.empty() || text.size() >= kNumberBytesMax ||
      absl::ascii_isspace(static_cast<unsigned char>(text.front()))) {
    throw CommandError(error);
  }
  const std::string terminated(text);
  char* stop = nullptr;
  errno = 0;
  const long double number = std::strtold(terminated.c_str(), &stop);
  const bool out_of_range = errno == ERANGE && (std::isinf(number) || number == 0);
  if (stop != terminated.c_str() + text.size() || out_of_range || std::isnan(number)) {
    throw CommandError(error);
  }
  return number;
}

std::uint64_t to_cursor(std::string_view text) {
  const std::string terminated(text);
  char* stop = nullptr;
  errno = 0;
  const std::uint64_t cursor = std::strtoull(terminated.c_str(), &stop, 10);
  if (errno != 0 || stop == terminated.c_str() || *stop != '\0' ||
      parse_integer(text).value_or(0) < 0) {
    throw CommandError("ERR invalid cursor");
  }
  return cursor;
}

std::string to_decimal(long double number) {
  std::array<char, kNumberBytesMax> buffer;
  const auto printed =
      std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::fixed, kDecimalPlaces);
  std::string_view text(buffer.begin(), printed.ptr);
  text = text.substr(0, text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.remove_suffix(1);
  return std::string(text == "-0" ? "0" : text);
}

}  // namespace spillway
