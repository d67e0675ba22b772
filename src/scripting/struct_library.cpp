// `struct`: values as the bytes of a C structure, by the format letters that Redis has.

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <optional>

#include "scripting/byte_order.h"
#include "scripting/libraries.h"
#include "scripting/sandbox.h"
#include "scripting/stack.h"

namespace spillway::lua {
namespace {

constexpr std::size_t kIntegerBytesMax = 32;

struct Field {
  char letter = 0;
  // 0 for "s" and "c0", whose data decides.
  std::size_t size = 0;

  bool is_real() const { return letter == 'f' || letter == 'd'; }
  bool is_text() const { return letter == 'c' || letter == 's'; }
  bool is_signed() const { return absl::ascii_islower(static_cast<unsigned char>(letter)); }
};

// Reads the first argument.
class Format {
 public:
  explicit Format(lua_State* state) : state_(state), rest_(luaL_checkstring(state, 1)) {}

  std::endian order() const { return order_; }

  std::optional<Field> next() {
    while (!rest_.empty()) {
      const char letter = rest_.front();
      rest_.remove_prefix(1);
      if (const std::optional<std::size_t> size = size_of(letter)) return Field{letter, *size};
      apply(letter);
    }
    return std::nullopt;
  }

  // The bytes to skip before a field that would start at `offset`.
  std::size_t padding(const Field& field, std::size_t offset) const {
    if (field.size == 0 || field.is_text()) return 0;
    const std::size_t mask = std::min(field.size, alignment_) - 1;
    return (mask + 1 - (offset & mask)) & mask;
  }

 private:
  std::optional<std::size_t> size_of(char letter) {
    const auto is_one_of = [&](std::string_view letters) {
      return letters.find(letter) != std::string_view::npos;
    };
    if (letter == 's') return 0;
    if (is_one_of("bBx")) return 1;
    if (is_one_of("hH")) return 2;
    if (letter == 'f') return 4;
    if (is_one_of("lLTd")) return 8;
    if (letter == 'c') return take_number(1);
    if (!is_one_of("iI")) return std::nullopt;
    const std::size_t size = take_number(4);
    if (size > kIntegerBytesMax) {
      raise(state_,
            fmt::format("integral size {} is larger than limit of {}", size, kIntegerBytesMax));
    }
    return size;
  }

  void apply(char letter) {
    if (letter == '<' || letter == '>') {
      order_ = letter == '<' ? std::endian::little : std::endian::big;
    } else if (letter == '!') {
      alignment_ = take_number(8);
      if (!std::has_single_bit(alignment_)) {
        raise(state_, fmt::format("alignment {} is not a power of 2", alignment_));
      }
    } else if (letter != ' ') {
      luaL_argerror(state_, 1, fmt::format("invalid format option '{}'", letter).c_str());
    }
  }

  std::size_t take_number(int number) {
    if (!rest_.starts_with('-')) {
      const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), number);
      if (error == std::errc::result_out_of_range) raise(state_, "integral size overflow");
      rest_ = {end, rest_.end()};
    }
    return static_cast<std::size_t>(number);
  }

  lua_State* state_;
  std::string_view rest_;
  std::endian order_ = std::endian::native;
  std::size_t alignment_ = 1;
};

std::uint64_t to_bits(double number) {
  if (number >= 0x1p64) return 0;
  return number >= 0 ? static_cast<std::uint64_t>(number)
                     : static_cast<std::uint64_t>(to_int64(number));
}

int pack(lua_State* state) {
  Format format(state);
  // So that the first missing argument reads as nil, as it does in Redis.
  lua_pushnil(state);
  Builder bytes(state);
  int argument = 2;
  while (const std::optional<Field> field = format.next()) {
    append_integer(bytes, 0, format.padding(*field, bytes.size()), format.order());
    if (field->letter == 'x') {
      bytes.append('\0');
    } else if (field->is_text()) {
      const std::string_view text = check_bytes(state, argument++);
      luaL_argcheck(state, text.size() >= field->size, argument, "string too short");
      bytes.append(field->size == 0 ? text : text.substr(0, field->size));
      if (field->letter == 's') bytes.append('\0');
    } else {
      const double number = luaL_checknumber(state, argument++);
      field->is_real() ? append_real(bytes, number, field->size, format.order())
                       : append_integer(bytes, to_bits(number), field->size, format.order());
    }
  }
  push(state, bytes.view());
  return 1;
}

void push_field(lua_State* state, const Field& field, std::string_view bytes, std::endian order) {
  if (field.is_text()) return push(state, bytes);
  if (field.is_real()) return lua_pushnumber(state, read_real(bytes, order));
  lua_pushnumber(state, field.is_signed() ? static_cast<double>(read_signed(bytes, order))
                                          : static_cast<double>(read_unsigned(bytes, order)));
}

// Returns the values, and then the place of the first byte that was not read.
int unpack(lua_State* state) {
  Format format(state);
  const std::string_view data = check_bytes(state, 2);
  const lua_Integer start = luaL_optinteger(state, 3, 1);
  luaL_argcheck(state, start != 0, 3, "offset must be 1 or greater");
  const int arguments = lua_gettop(state);
  std::size_t offset = static_cast<std::size_t>(start) - 1;
  const auto need = [&](std::size_t size) {
    luaL_argcheck(state, offset <= data.size() && size <= data.size() - offset, 2,
                  "data string too short");
  };
  while (const std::optional<Field> field = format.next()) {
    offset += format.padding(*field, offset);
    std::size_t size = field->size;
    need(size);
    luaL_checkstack(state, 2, "too many results");
    if (field->letter == 's') {
      size = data.substr(offset).find('\0');
      if (size == std::string_view::npos) raise(state, "unfinished string in data");
    } else if (field->letter == 'c' && size == 0) {
      if (lua_gettop(state) == arguments || lua_isnumber(state, -1) == 0) {
        raise(state, "format 'c0' needs a previous size");
      }
      size = static_cast<std::size_t>(to_int64(lua_tonumber(state, -1)));
      lua_pop(state, 1);
      need(size);
    }
    if (field->letter != 'x') push_field(state, *field, data.substr(offset, size), format.order());
    offset += field->letter == 's' ? size + 1 : size;
  }
  lua_pushinteger(state, static_cast<lua_Integer>(offset + 1));
  return lua_gettop(state) - arguments;
}

int measure(lua_State* state) {
  Format format(state);
  std::size_t size = 0;
  while (const std::optional<Field> field = format.next()) {
    luaL_argcheck(state, field->letter != 's', 1, "option 's' has no fixed size");
    luaL_argcheck(state, field->letter != 'c' || field->size > 0, 1,
                  "option 'c0' has no fixed size");
    size += format.padding(*field, size) + field->size;
  }
  lua_pushinteger(state, static_cast<lua_Integer>(size));
  return 1;
}

}  // namespace

void add_struct_library(lua_State* state) {
  lua_newtable(state);
  set_functions(state, {{"pack", pack}, {"unpack", unpack}, {"size", measure}});
  lua_setfield(state, -2, "struct");
}

}  // namespace spillway::lua
