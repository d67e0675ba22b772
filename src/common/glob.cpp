#include "spillway/glob.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace spillway {
namespace {

// Signed, because Redis on x86-64 sorts the bytes from 0x80 before the others in a range.
using Byte = signed char;

Byte fold(Byte byte, bool ignore_case) {
  if (!ignore_case) return byte;
  return static_cast<Byte>(absl::ascii_tolower(static_cast<unsigned char>(byte)));
}

Byte take_byte(std::string_view& pattern) {
  const auto byte = static_cast<Byte>(pattern.front());
  pattern.remove_prefix(1);
  return byte;
}

bool take_if(std::string_view& pattern, char mark) {
  if (!pattern.starts_with(mark)) return false;
  pattern.remove_prefix(1);
  return true;
}

// Takes what follows a "[". The end of the pattern closes a class too.
bool take_class(std::string_view& pattern, Byte byte, bool ignore_case) {
  const bool negated = take_if(pattern, '^');
  const Byte folded = fold(byte, ignore_case);
  bool member = false;
  while (!pattern.empty() && !take_if(pattern, ']')) {
    const Byte first = take_byte(pattern);
    if (first == '\\' && !pattern.empty()) {
      member |= take_byte(pattern) == byte;  // Redis heeds the case of an escaped member.
    } else if (pattern.size() >= 2 && take_if(pattern, '-')) {
      const Byte last = take_byte(pattern);
      member |= fold(std::min(first, last), ignore_case) <= folded &&
                folded <= fold(std::max(first, last), ignore_case);
    } else {
      member |= fold(first, ignore_case) == folded;
    }
  }
  return member != negated;
}

// Takes an element other than "*", and says whether it matches the byte.
bool take_element(std::string_view& pattern, Byte byte, bool ignore_case) {
  Byte wanted = take_byte(pattern);
  if (wanted == '?') return true;
  if (wanted == '[') return take_class(pattern, byte, ignore_case);
  if (wanted == '\\' && !pattern.empty()) wanted = take_byte(pattern);
  return fold(wanted, ignore_case) == fold(byte, ignore_case);
}

}  // namespace

bool glob_matches(std::string_view pattern, std::string_view text, bool ignore_case) {
  if (text.empty()) return pattern.empty();
  // Every other element matches one byte, so only the latest "*" ever needs to take more.
  std::string_view pattern_after_star;
  std::string_view text_after_star;
  while (!text.empty()) {
    if (take_if(pattern, '*')) {
      if (pattern.empty()) return true;
      pattern_after_star = pattern;
      text_after_star = text;
    } else if (!pattern.empty() && take_element(pattern, static_cast<Byte>(text[0]), ignore_case)) {
      text.remove_prefix(1);
    } else if (pattern_after_star.empty()) {
      return false;
    } else {
      text_after_star.remove_prefix(1);
      pattern = pattern_after_star;
      text = text_after_star;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace spillway
