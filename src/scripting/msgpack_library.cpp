// `cmsgpack`: MessagePack as Redis writes and reads it, so without binary and extension types.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "scripting/byte_order.h"
#include "scripting/libraries.h"
#include "scripting/sandbox.h"
#include "scripting/stack.h"

namespace spillway::lua {
namespace {

constexpr std::endian kOrder = std::endian::big;
// A table that lies deeper is packed as nil.
constexpr int kDepthMax = 16;

// The first bytes of values. Each sized one is followed by those of twice the width.
enum Tag : std::uint8_t {
  kShortMap = 0x80,
  kShortArray = 0x90,
  kShortString = 0xa0,
  kNil = 0xc0,
  kFalse = 0xc2,
  kTrue = 0xc3,
  kFloat32 = 0xca,
  kFloat64 = 0xcb,
  kUnsigned8 = 0xcc,
  kSigned8 = 0xd0,
  kString8 = 0xd9,
  kArray16 = 0xdc,
  kMap16 = 0xde,
  kShortNegative = 0xe0,
};

class Packer {
 public:
  explicit Packer(lua_State* state) : state_(state), bytes_(state) {}

  std::string_view bytes() const { return bytes_.view(); }

  void value(int index, int depth) {
    const int type = lua_type(state_, index);
    if (type == LUA_TSTRING) return string(bytes_at(state_, index));
    if (type == LUA_TNUMBER) return number(lua_tonumber(state_, index));
    if (type == LUA_TBOOLEAN) return tag(lua_toboolean(state_, index) != 0 ? kTrue : kFalse);
    type == LUA_TTABLE&& depth < kDepthMax ? table(index, depth + 1) : tag(kNil);
  }

 private:
  void tag(std::uint64_t byte) { bytes_.append(static_cast<char>(byte)); }

  // Takes the narrowest form, from `first` on, that has room for `needed`.
  void sized(std::uint64_t first, std::size_t width, std::uint64_t number, std::uint64_t needed) {
    for (; width < 8 && needed >> 8 * width != 0; width *= 2) ++first;
    tag(first);
    append_integer(bytes_, number, width, kOrder);
  }

  void string(std::string_view text) {
    const std::size_t size = text.size();
    size < 32 ? tag(kShortString + size) : sized(kString8, 1, size, size);
    bytes_.append(text);
  }

  void number(double real) {
    const std::int64_t whole = to_int64(real);
    if (static_cast<double>(whole) != real) {
      const bool single = static_cast<float>(real) == real;
      tag(single ? kFloat32 : kFloat64);
      return append_real(bytes_, real, single ? 4 : 8, kOrder);
    }
    const auto bits = static_cast<std::uint64_t>(whole);
    if (whole >= -32 && whole < 128) return tag(bits);
    whole > 0 ? sized(kUnsigned8, 1, bits, bits) : sized(kSigned8, 1, bits, ~bits << 1);
  }

  void table(int index, int depth) {
    luaL_checkstack(state_, 3, "too many values to pack");
    std::size_t size = 0;
    double last = 0;
    bool numbered = true;
    for (lua_pushnil(state_); lua_next(state_, index) != 0; lua_pop(state_, 1)) {
      const double key = lua_type(state_, -2) == LUA_TNUMBER ? lua_tonumber(state_, -2) : 0;
      numbered = numbered && key >= 1 && key == std::floor(key);
      last = std::max(last, key);
      ++size;
    }
    const int top = lua_gettop(state_);
    if (numbered && last == static_cast<double>(size)) {
      size < 16 ? tag(kShortArray + size) : sized(kArray16, 2, size, size);
      for (int place = 1; place <= last; ++place, lua_pop(state_, 1)) {
        lua_rawgeti(state_, index, place);
        value(top + 1, depth);
      }
      return;
    }
    size < 16 ? tag(kShortMap + size) : sized(kMap16, 2, size, size);
    for (lua_pushnil(state_); lua_next(state_, index) != 0; lua_pop(state_, 1)) {
      value(top + 1, depth);
      value(top + 2, depth);
    }
  }

  lua_State* state_;
  Builder bytes_;
};

class Unpacker {
 public:
  Unpacker(lua_State* state, std::string_view bytes) : state_(state), rest_(bytes) {}

  std::size_t bytes_left() const { return rest_.size(); }

  void push_value() {
    // Each table that is open takes a place on the stack, so this bounds the depth too.
    luaL_checkstack(state_, 1,
                    "too many return values at once; use unpack_one or unpack_limit instead.");
    const std::string_view first = take(1);
    const unsigned tag = static_cast<unsigned char>(first.front());
    if (tag < kShortMap || tag >= kShortNegative) return push_integer(read_signed(first, kOrder));
    if (tag < kShortArray) return push_map(tag - kShortMap);
    if (tag < kShortString) return push_array(tag - kShortArray);
    if (tag < kNil) return push(state_, take(tag - kShortString));
    if (tag == kNil) return lua_pushnil(state_);
    if (tag == kFalse || tag == kTrue) return lua_pushboolean(state_, tag == kTrue ? 1 : 0);
    if (tag == kFloat32 || tag == kFloat64) {
      return lua_pushnumber(state_, read_real(take(tag == kFloat32 ? 4 : 8), kOrder));
    }
    if (tag >= kMap16) return push_map(take_unsigned(2U << (tag - kMap16)));
    if (tag >= kArray16) return push_array(take_unsigned(2U << (tag - kArray16)));
    if (tag >= kString8) return push(state_, take(take_unsigned(1U << (tag - kString8))));
    if (tag < kUnsigned8 || tag >= kSigned8 + 4) raise(state_, "Bad data format in input.");
    // As in Redis, an unsigned number of 64 bits wraps round.
    push_integer(tag >= kSigned8
                     ? read_signed(take(1U << (tag - kSigned8)), kOrder)
                     : static_cast<std::int64_t>(take_unsigned(1U << (tag - kUnsigned8))));
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) raise(state_, "Missing bytes in input.");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::uint64_t take_unsigned(std::size_t width) { return read_unsigned(take(width), kOrder); }
  void push_integer(std::int64_t number) { lua_pushinteger(state_, number); }

  void push_array(std::size_t size) {
    lua_newtable(state_);
    for (std::size_t place = 1; place <= size; ++place) {
      push_value();
      lua_rawseti(state_, -2, static_cast<int>(place));
    }
  }

  void push_map(std::size_t size) {
    lua_newtable(state_);
    for (; size > 0; --size) {
      push_value();
      push_value();
      lua_rawset(state_, -3);
    }
  }

  lua_State* state_;
  std::string_view rest_;
};

int pack(lua_State* state) {
  const int count = lua_gettop(state);
  luaL_argcheck(state, count > 0, 0, "MessagePack pack needs input.");
  Packer packer(state);
  for (int argument = 1; argument <= count; ++argument) packer.value(argument, 0);
  push(state, packer.bytes());
  return 1;
}

// Returns all the values if both numbers are 0. Otherwise the next offset comes first, or -1.
int unpack_part(lua_State* state, lua_Integer limit, lua_Integer offset) {
  const std::string_view bytes = check_bytes(state, 1);
  if (offset < 0 || limit < 0) {
    raise(state, fmt::format("Invalid request to unpack with offset of {} and limit of {}.", offset,
                             limit));
  }
  if (offset > std::ssize(bytes)) {
    raise(state,
          fmt::format("Start offset {} greater than input length {}.", offset, bytes.size()));
  }
  const bool all = limit == 0 && offset == 0;
  lua_settop(state, all ? 1 : 2);
  Unpacker unpacker(state, bytes.substr(static_cast<std::size_t>(offset)));
  for (; unpacker.bytes_left() > 0 && (all || limit > 0); --limit) unpacker.push_value();
  if (!all) {
    const std::size_t left = unpacker.bytes_left();
    lua_pushinteger(state, left == 0 ? -1 : static_cast<lua_Integer>(bytes.size() - left));
    lua_replace(state, 2);
  }
  return lua_gettop(state) - 1;
}

int unpack(lua_State* state) { return unpack_part(state, 0, 0); }
int unpack_one(lua_State* state) { return unpack_part(state, 1, luaL_optinteger(state, 2, 0)); }
int unpack_limit(lua_State* state) {
  const lua_Integer limit = luaL_checkinteger(state, 2);
  return unpack_part(state, limit, luaL_optinteger(state, 3, 0));
}

}  // namespace

void add_msgpack_library(lua_State* state) {
  lua_newtable(state);
  set_functions(state, {{"pack", pack},
                        {"unpack", unpack},
                        {"unpack_one", unpack_one},
                        {"unpack_limit", unpack_limit}});
  set_text(state, "_NAME", "cmsgpack");
  set_text(state, "_VERSION", "lua-cmsgpack 0.4.0");
  lua_setfield(state, -2, "cmsgpack");
}

}  // namespace spillway::lua
