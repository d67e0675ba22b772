#include "spillway/text.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace spillway {
namespace {

bool is_blank(char c) { return absl::ascii_isspace(static_cast<unsigned char>(c)); }
char lower(char c) { return absl::ascii_tolower(static_cast<unsigned char>(c)); }

// Takes what follows a backslash inside double quotes.
char take_escape(std::string_view& rest) {
  unsigned char byte = 0;
  if (rest.size() >= 3 && rest[0] == 'x' &&
      std::from_chars(rest.data() + 1, rest.data() + 3, byte, 16).ptr == rest.data() + 3) {
    rest.remove_prefix(3);
    return static_cast<char>(byte);
  }
  const char letter = rest.front();
  rest.remove_prefix(1);
  const std::size_t control = std::string_view("nrtba").find(letter);
  return control == std::string_view::npos ? letter : "\n\r\t\b\a"[control];
}

// Takes quoted text and its closing mark, which must end the word.
bool take_quoted(std::string_view& rest, char mark, std::string& word) {
  while (!rest.empty()) {
    const char c = rest.front();
    rest.remove_prefix(1);
    if (c == mark) return rest.empty() || is_blank(rest.front());
    const bool escapes = c == '\\' && !rest.empty() && (mark == '"' || rest.front() == '\'');
    word += escapes ? take_escape(rest) : c;
  }
  return false;
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end) return std::nullopt;
  if (text.size() > 1 && text[text[0] == '-' ? 1 : 0] == '0') return std::nullopt;
  return number;
}

bool equals_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, lower, lower);
}

std::string to_lower(std::string_view text) {
  std::string result(text);
  absl::AsciiStrToLower(&result);
  return result;
}

std::optional<std::vector<std::string>> split_words(std::string_view line) {
  std::vector<std::string> words;
  line = line.substr(0, line.find('\0'));
  while (true) {
    while (!line.empty() && is_blank(line.front())) line.remove_prefix(1);
    if (line.empty()) return words;
    const std::size_t plain = std::min(line.find_first_of(" \n\r\t\"'"), line.size());
    std::string& word = words.emplace_back(line.substr(0, plain));
    line.remove_prefix(plain);
    if (line.empty() || is_blank(line.front())) continue;
    const char mark = line.front();
    line.remove_prefix(1);
    if (!take_quoted(line, mark, word)) return std::nullopt;
  }
}

std::string quote(std::string_view bytes) {
  constexpr std::string_view kEscaped = "\"\\\n\r\t\a\b";
  constexpr std::string_view kLetters = "\"\\nrtab";
  std::string word = "\"";
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (absl::ascii_isprint(byte) && c != '"' && c != '\\') {
      word += c;
    } else if (const std::size_t at = kEscaped.find(c); at != std::string_view::npos) {
      word += {'\\', kLetters[at]};
    } else {
      word += fmt::format("\\x{:02x}", byte);
    }
  }
  return word + '"';
}

}  // namespace spillway
