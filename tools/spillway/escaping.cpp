#include "tools/spillway/escaping.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <iterator>
#include <optional>

namespace spillway::tool {
namespace {

struct Character {
  char32_t code = 0;
  std::size_t bytes = 0;
};

// Nothing unless the bytes start with well-formed UTF-8.
std::optional<Character> first_character(std::string_view bytes) {
  static constexpr std::array<char32_t, 5> kLeastByLength = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(bytes.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return Character{lead, 1};
  if (length == 1 || length > 4 || length > bytes.size()) return std::nullopt;
  char32_t code = lead & (0x7fU >> length);
  for (const char c : bytes.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >> 6 != 2) return std::nullopt;
    code = code << 6 | (byte & 0x3fU);
  }
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < kLeastByLength.at(length) || code > 0x10ffff || surrogate) return std::nullopt;
  return Character{code, length};
}

// Controls, and the marks that hide, break a line or turn the direction of text.
bool is_invisible(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c ||
         (code >= 0x200b && code <= 0x200f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2060 && code <= 0x2069) || code == 0xfeff;
}

// Copies the run of characters at the start that no format needs to escape.
void take_plain(std::string& out, std::string_view& rest) {
  const auto* const end = std::ranges::find_if(
      rest, [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; });
  const auto length = static_cast<std::size_t>(end - rest.begin());
  out.append(rest.substr(0, length));
  rest.remove_prefix(length);
}

void append_hex(std::string& out, char c) {
  static constexpr std::string_view kDigits = "0123456789abcdef";
  const auto byte = static_cast<unsigned char>(c);
  out.append({'\\', 'x', kDigits[byte >> 4], kDigits[byte & 0xf]});
}

void append_visible(std::string& out, std::string_view rest, std::string_view backslash,
                    std::string_view double_quote) {
  for (take_plain(out, rest); !rest.empty(); take_plain(out, rest)) {
    const std::optional<Character> character = first_character(rest);
    std::size_t taken = 1;
    if (!character || is_invisible(character->code)) {
      append_hex(out, rest.front());
    } else if (character->bytes == 1) {
      out += rest.front() == '\\' ? backslash : double_quote;
    } else {
      taken = character->bytes;
      out += rest.substr(0, taken);
    }
    rest.remove_prefix(taken);
  }
}

// False if the bytes turn out not to be UTF-8.
bool append_json_string(std::string& out, std::string_view rest) {
  out += '"';
  for (take_plain(out, rest); !rest.empty(); take_plain(out, rest)) {
    const std::optional<Character> character = first_character(rest);
    if (!character) return false;
    if (is_invisible(character->code)) {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}", std::uint32_t{character->code});
    } else {
      if (character->bytes == 1) out += '\\';
      out += rest.substr(0, character->bytes);
    }
    rest.remove_prefix(character->bytes);
  }
  out += '"';
  return true;
}

// Spreadsheets may trim blanks before they look, and take a negative number for a number.
bool looks_like_formula(std::string_view bytes) {
  if (bytes.empty() || std::string_view("=+-@ ").find(bytes.front()) == std::string_view::npos) {
    return false;
  }
  double number = 0;
  const char* const end = bytes.data() + bytes.size();
  const auto [stop, error] = std::from_chars(bytes.data(), end, number);
  return error != std::errc() || stop != end || bytes.back() < '0' || bytes.back() > '9';
}

}  // namespace

void append_printable(std::string& out, std::string_view bytes) {
  append_visible(out, bytes, "\\\\", "\"");
}

std::string printable(std::string_view bytes) {
  std::string text;
  append_printable(text, bytes);
  return text;
}

std::string printable_message(std::string_view message) {
  std::string text;
  append_visible(text, message, "\\", "\"");
  return text;
}

void append_json(std::string& out, std::string_view bytes) {
  const std::size_t start = out.size();
  if (append_json_string(out, bytes)) return;
  out.resize(start);
  out += R"({"base64":")";
  out += absl::Base64Escape({bytes.data(), bytes.size()});
  out += "\"}";
}

void append_csv(std::string& out, std::string_view bytes) {
  // Some locales' spreadsheets split at semicolons.
  const bool quoted = std::ranges::any_of(bytes, [](char c) { return c == ',' || c == ';'; });
  if (quoted) out += '"';
  append_csv_piece(out, bytes, true);
  if (quoted) out += '"';
}

void append_csv_piece(std::string& out, std::string_view piece, bool first) {
  if (first && looks_like_formula(piece)) {
    append_hex(out, piece.front());
    piece.remove_prefix(1);
  }
  append_visible(out, piece, "\\\\", "\\x22");
}

}  // namespace spillway::tool
