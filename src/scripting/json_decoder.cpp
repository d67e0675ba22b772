#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/core.h>

#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "scripting/json.h"
#include "scripting/sandbox.h"
#include "scripting/stack.h"

namespace spillway::lua {
namespace {

// A token's kind is its character, or one of these.
constexpr char kEnd = '\0';
constexpr char kString = '"';
constexpr char kNumber = '0';
constexpr char kTrue = 't';
constexpr char kFalse = 'f';
constexpr char kNull = 'n';
constexpr char kInvalid = '?';

const char* token_name(char kind) {
  constexpr std::pair<char, const char*> kNames[] = {
      {'{', "T_OBJ_BEGIN"},  {'}', "T_OBJ_END"},    {'[', "T_ARR_BEGIN"}, {']', "T_ARR_END"},
      {kString, "T_STRING"}, {kNumber, "T_NUMBER"}, {kTrue, "T_BOOLEAN"}, {kFalse, "T_BOOLEAN"},
      {kNull, "T_NULL"},     {':', "T_COLON"},      {',', "T_COMMA"}};
  for (const auto& [each, name] : kNames) {
    if (each == kind) return name;
  }
  return "T_END";
}

bool is_digit(char byte) { return absl::ascii_isdigit(static_cast<unsigned char>(byte)); }

// Whether it starts with a number that strtod reads and JSON forbids.
bool is_lax_number(std::string_view text) {
  if (text.starts_with('+')) return true;
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.size() > 1 && text[0] == '0')
    return is_digit(text[1]) || text[1] == 'x' || text[1] == 'X';
  const absl::string_view start(text.data(), text.size());
  return absl::StartsWithIgnoreCase(start, "inf") || absl::StartsWithIgnoreCase(start, "nan");
}

// Takes "\uXXXX" off the front.
std::optional<std::uint32_t> take_code_unit(std::string_view& text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  std::uint32_t unit = 0;
  if (std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr != text.data() + 6) {
    return std::nullopt;
  }
  text.remove_prefix(6);
  return unit;
}

// Takes one such escape off the front, or a pair of surrogates, or else nothing.
std::optional<std::uint32_t> take_code_point(std::string_view& text) {
  std::string_view rest = text;
  std::optional<std::uint32_t> point = take_code_unit(rest);
  if (point && *point >= 0xd800 && *point < 0xe000) {
    const std::uint32_t low = take_code_unit(rest).value_or(0);
    if (*point >= 0xdc00 || low < 0xdc00 || low >= 0xe000) return std::nullopt;
    point = 0x10000 + ((*point - 0xd800) << 10) + (low - 0xdc00);
  }
  text = rest;
  return point;
}

void append_utf8(Builder& bytes, std::uint32_t point) {
  if (point < 0x80) return bytes.append(static_cast<char>(point));
  const int trailing = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  bytes.append(static_cast<char>(0xff80U >> trailing | point >> 6 * trailing));
  for (int place = trailing - 1; place >= 0; --place) {
    bytes.append(static_cast<char>(0x80 | (point >> 6 * place & 0x3f)));
  }
}

class Decoder {
 public:
  Decoder(lua_State* state, std::string_view text, const JsonOptions& options, int array_metatable)
      : state_(state),
        options_(options),
        array_metatable_(array_metatable),
        text_(text),
        rest_(text) {}

  void document() {
    advance();
    value(0);
    if (advance() != kEnd) expected("the end");
  }

 private:
  char peek() const { return *rest_.data(); }
  std::size_t offset() const { return text_.size() - rest_.size(); }

  [[noreturn]] void expected(std::string_view what) const {
    raise(state_, fmt::format("Expected {} but found {} at character {}", what,
                              kind_ == kInvalid ? fault_ : token_name(kind_), token_offset_ + 1));
  }

  char advance() {
    while (peek() == ' ' || peek() == '\n' || peek() == '\t' || peek() == '\r')
      rest_.remove_prefix(1);
    token_offset_ = offset();
    return kind_ = scan();
  }

  char invalid(const char* fault) {
    fault_ = fault;
    token_offset_ = offset();
    return kInvalid;
  }

  char scan() {
    const char first = peek();
    if (first == kEnd) return kEnd;
    if (first == '"') return scan_string();
    if (first == '{' || first == '}' || first == '[' || first == ']' || first == ':' ||
        first == ',') {
      rest_.remove_prefix(1);
      return first;
    }
    const bool lax = options_.decode_invalid_numbers != 0;
    if (first == '-' || is_digit(first)) {
      return !lax && is_lax_number(rest_) ? invalid("invalid number") : scan_number();
    }
    for (const std::string_view word : {"true", "false", "null"}) {
      if (!rest_.starts_with(word)) continue;
      rest_.remove_prefix(word.size());
      return first;
    }
    return lax && is_lax_number(rest_) ? scan_number() : invalid("invalid token");
  }

  char scan_number() {
    char* end = nullptr;
    number_ = std::strtod(rest_.data(), &end);
    if (end == rest_.data()) return invalid("invalid number");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return kNumber;
  }

  std::string_view take_plain_bytes() {
    const std::string_view plain = rest_.substr(0, std::strcspn(rest_.data(), "\"\\"));
    rest_.remove_prefix(plain.size());
    return plain;
  }

  char scan_string() {
    rest_.remove_prefix(1);
    string_ = take_plain_bytes();
    if (peek() == '\\') {
      Builder bytes(state_);
      for (bytes.append(string_); peek() == '\\'; bytes.append(take_plain_bytes())) {
        if (const char* const fault = unescape(bytes)) return invalid(fault);
      }
      string_ = bytes.view();
    }
    if (peek() != '"') return invalid("unexpected end of string");
    rest_.remove_prefix(1);
    return kString;
  }

  // Returns what is wrong with the escape, or null.
  const char* unescape(Builder& bytes) {
    if (rest_.starts_with("\\u")) {
      const std::optional<std::uint32_t> point = take_code_point(rest_);
      if (!point) return "invalid unicode escape code";
      append_utf8(bytes, *point);
      return nullptr;
    }
    const std::size_t place =
        rest_.size() > 1 ? kJsonEscapes.find(rest_[1]) : std::string_view::npos;
    if (place == std::string_view::npos) return "invalid escape code";
    bytes.append(kJsonEscaped[place]);
    rest_.remove_prefix(2);
    return nullptr;
  }

  // Pushes the value that starts with the current token.
  void value(int depth) {
    if (kind_ == kString) return push(state_, string_);
    if (kind_ == kNumber) return lua_pushnumber(state_, number_);
    if (kind_ == kTrue || kind_ == kFalse) return lua_pushboolean(state_, kind_ == kTrue ? 1 : 0);
    if (kind_ == kNull) return lua_pushlightuserdata(state_, nullptr);
    if (kind_ != '{' && kind_ != '[') expected("value");
    if (++depth > options_.decode_depth_max || lua_checkstack(state_, 3) == 0) {
      raise(state_, fmt::format("Found too many nested data structures ({}) at character {}", depth,
                                offset()));
    }
    lua_newtable(state_);
    kind_ == '{' ? object(depth) : array(depth);
  }

  void object(int depth) {
    if (advance() == '}') return;
    for (;; advance()) {
      if (kind_ != kString) expected("object key string");
      push(state_, string_);
      if (advance() != ':') expected("colon");
      advance();
      value(depth);
      lua_rawset(state_, -3);
      if (advance() == '}') return;
      if (kind_ != ',') expected("comma or object end");
    }
  }

  void array(int depth) {
    if (options_.mark_arrays != 0) {
      lua_pushvalue(state_, array_metatable_);
      lua_setmetatable(state_, -2);
    }
    if (advance() == ']') return;
    for (int index = 1;; ++index, advance()) {
      value(depth);
      lua_rawseti(state_, -2, index);
      if (advance() == ']') return;
      if (kind_ != ',') expected("comma or array end");
    }
  }

  lua_State* state_;
  const JsonOptions& options_;
  int array_metatable_;
  std::string_view text_;
  std::string_view rest_;

  char kind_ = kEnd;
  std::size_t token_offset_ = 0;
  std::string_view string_;
  double number_ = 0;
  const char* fault_ = "";
};

}  // namespace

void decode_json(lua_State* state, std::string_view text, const JsonOptions& options,
                 int array_metatable) {
  if (text.size() >= 2 && (text[0] == '\0' || text[1] == '\0')) {
    raise(state, "JSON parser does not support UTF-16 or UTF-32");
  }
  Decoder(state, text, options, array_metatable).document();
}

}  // namespace spillway::lua
