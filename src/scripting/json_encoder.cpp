#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "scripting/json.h"
#include "scripting/sandbox.h"
#include "scripting/sealing.h"
#include "scripting/stack.h"

namespace spillway::lua {
namespace {

bool needs_escape(char byte) {
  return static_cast<unsigned char>(byte) < ' ' || byte == '"' || byte == '\\' || byte == '/' ||
         byte == '\x7f';
}

class Encoder {
 public:
  Encoder(lua_State* state, const JsonOptions& options)
      : state_(state), options_(options), text_(state) {}

  std::string_view text() const { return text_.view(); }

  // Of the value on top.
  void value(int depth) {
    const int type = lua_type(state_, -1);
    if (type == LUA_TSTRING) return string(bytes_at(state_, -1));
    if (type == LUA_TNUMBER) return number(lua_tonumber(state_, -1));
    if (type == LUA_TTABLE) return table(depth + 1);
    if (type == LUA_TBOOLEAN)
      return text_.append(lua_toboolean(state_, -1) != 0 ? "true" : "false");
    if (type != LUA_TNIL && type != LUA_TLIGHTUSERDATA) refuse(type, "type not supported");
    text_.append("null");
  }

 private:
  [[noreturn]] void refuse(int type, std::string_view reason) const {
    raise(state_, fmt::format("Cannot serialise {}: {}", lua_typename(state_, type), reason));
  }

  void string(std::string_view bytes) {
    text_.append('"');
    while (true) {
      const auto plain =
          static_cast<std::size_t>(std::ranges::find_if(bytes, needs_escape) - bytes.begin());
      text_.append(bytes.substr(0, plain));
      if (plain == bytes.size()) break;
      escape(bytes[plain]);
      bytes.remove_prefix(plain + 1);
    }
    text_.append('"');
  }

  void escape(char byte) {
    text_.append('\\');
    if (const std::size_t place = kJsonEscaped.find(byte); place != std::string_view::npos) {
      return text_.append(kJsonEscapes[place]);
    }
    text_.append(fmt::format("u{:04x}", static_cast<int>(byte)));
  }

  void number(double number) {
    if (!std::isfinite(number)) {
      if (options_.encode_invalid_numbers == 0) refuse(LUA_TNUMBER, "must not be NaN or Inf");
      if (options_.encode_invalid_numbers == JsonOptions::kInvalidAsNull)
        return text_.append("null");
      if (std::isnan(number)) return text_.append("nan");
    }
    std::array<char, 32> digits;
    const auto printed = std::to_chars(digits.begin(), digits.end(), number,
                                       std::chars_format::general, options_.precision);
    text_.append({digits.data(), printed.ptr});
  }

  void table(int depth) {
    if (depth > options_.encode_depth_max || lua_checkstack(state_, 4) == 0) {
      raise(state_, fmt::format("Cannot serialise, excessive nesting ({})", depth));
    }
    const std::optional<int> length =
        marked_as_array() ? static_cast<int>(lua_objlen(state_, -1)) : array_length();
    length ? array(*length, depth) : object(depth);
  }

  bool marked_as_array() const {
    if (lua_getmetatable(state_, -1) == 0) return false;
    unseal(state_, -1);
    push_raw_field(state_, -1, kJsonArrayField);
    const bool marked = lua_toboolean(state_, -1) != 0;
    lua_pop(state_, 2);
    return marked;
  }

  // Nothing for a table that is to be an object.
  std::optional<int> array_length() const {
    double last = 0;
    double elements = 0;
    for (lua_pushnil(state_); lua_next(state_, -2) != 0; lua_pop(state_, 1)) {
      const double index = lua_type(state_, -2) == LUA_TNUMBER ? lua_tonumber(state_, -2) : 0;
      if (index < 1 || index != std::floor(index) || index >= std::numeric_limits<int>::max()) {
        lua_pop(state_, 2);
        return std::nullopt;
      }
      last = std::max(last, index);
      ++elements;
    }
    const bool sparse = options_.sparse_ratio > 0 && last > elements * options_.sparse_ratio &&
                        last > options_.sparse_safe;
    if (sparse && options_.sparse_as_object == 0) refuse(LUA_TTABLE, "excessively sparse array");
    if (sparse || elements == 0) return std::nullopt;
    return static_cast<int>(last);
  }

  void array(int length, int depth) {
    text_.append('[');
    for (int index = 1; index <= length; ++index) {
      if (index > 1) text_.append(',');
      lua_rawgeti(state_, -1, index);
      value(depth);
      lua_pop(state_, 1);
    }
    text_.append(']');
  }

  void object(int depth) {
    text_.append('{');
    bool first = true;
    for (lua_pushnil(state_); lua_next(state_, -2) != 0; lua_pop(state_, 1)) {
      if (!std::exchange(first, false)) text_.append(',');
      key();
      text_.append(':');
      value(depth);
    }
    text_.append('}');
  }

  void key() {
    const int type = lua_type(state_, -2);
    if (type == LUA_TSTRING) return string(bytes_at(state_, -2));
    if (type != LUA_TNUMBER) refuse(type, "table key must be a number or string");
    text_.append('"');
    number(lua_tonumber(state_, -2));
    text_.append('"');
  }

  lua_State* state_;
  const JsonOptions& options_;
  Builder text_;
};

}  // namespace

void encode_json(lua_State* state, const JsonOptions& options) {
  Encoder encoder(state, options);
  encoder.value(0);
  push(state, encoder.text());
}

}  // namespace spillway::lua
