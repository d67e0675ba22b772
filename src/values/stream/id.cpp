#include "values/stream/id.h"

#include <cerrno>
#include <charconv>
#include <cstdlib>

#include "spillway/text.h"

namespace spillway::streams {
namespace {

constexpr std::size_t kTextBytesMax = 127;

std::optional<std::uint64_t> parse_part(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc() && end == text.end()) return number;
  // What still parses as an integer is negative. Blanks and other signs are let through.
  if (text.empty() || parse_integer(text)) return std::nullopt;
  std::array<char, kTextBytesMax + 1> terminated{};
  text.copy(terminated.data(), kTextBytesMax);
  char* stop = nullptr;
  errno = 0;
  number = std::strtoull(terminated.data(), &stop, 10);
  if (errno != 0 || *stop != '\0') return std::nullopt;
  return number;
}

}  // namespace

std::optional<Id> parse_id(std::string_view text, std::uint64_t missing_sequence) {
  if (text.size() > kTextBytesMax) return std::nullopt;
  text = text.substr(0, text.find('\0'));
  const std::size_t dash = text.find('-');
  const std::optional<std::uint64_t> ms = parse_part(text.substr(0, dash));
  const std::optional<std::uint64_t> sequence =
      dash == std::string_view::npos ? missing_sequence : parse_part(text.substr(dash + 1));
  if (!ms || !sequence) return std::nullopt;
  return Id{*ms, *sequence};
}

IdText::IdText(Id id) {
  char* next = std::to_chars(text_.data(), text_.data() + kPartDigitsMax, id.ms).ptr;
  *next++ = '-';
  next = std::to_chars(next, next + kPartDigitsMax, id.sequence).ptr;
  size_ = static_cast<std::size_t>(next - text_.data());
}

}  // namespace spillway::streams
