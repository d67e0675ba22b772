#include <algorithm>
#include <cmath>
#include <string>

#include "commands/activity/activity.h"
#include "commands/scripting/conversion.h"
#include "commands/zset/doubles.h"
#include "scripting/sandbox.h"
#include "scripting/stack.h"

namespace spillway {
namespace {

std::string on_one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(
      line, [](char c) { return c == '\r' || c == '\n'; }, ' ');
  return line;
}

// Each function writes the value on top, and no script runs meanwhile.
class ValueWriter {
 public:
  ValueWriter(CommandContext& ctx, lua_State* state, resp::Protocol protocol, std::size_t bytes_max)
      : ctx_(ctx),
        reply_(ctx.reply()),
        state_(state),
        protocol_(protocol),
        spare_bytes_(bytes_max) {}

  void value() {
    constexpr std::size_t kElementBytes = 8;
    spend(kElementBytes);
    switch (lua_type(state_, -1)) {
      case LUA_TSTRING:
        return reply_.bulk(text());
      case LUA_TNUMBER:
        return reply_.integer(lua::to_int64(lua_tonumber(state_, -1)));
      case LUA_TBOOLEAN:
        return boolean(lua_toboolean(state_, -1) != 0);
      case LUA_TTABLE:
        return table();
      default:
        return reply_.null();
    }
  }

 private:
  void spend(std::size_t bytes) {
    if (bytes > spare_bytes_) lua::Sandbox::of(state_).exhaust(state_);
    spare_bytes_ -= bytes;
  }

  std::string_view text() {
    const std::string_view bytes = lua::bytes_at(state_, -1);
    spend(bytes.size());
    return bytes;
  }

  // Pushes the field if it has that type.
  bool has(std::string_view field, int type, int index = -1) {
    if (lua::push_raw_field(state_, index, field) == type) return true;
    lua_pop(state_, 1);
    return false;
  }

  void boolean(bool truth) {
    if (protocol_ == resp::Protocol::kResp3) return reply_.boolean(truth);
    truth ? reply_.integer(1) : reply_.null();
  }

  void table() {
    if (lua_checkstack(state_, 4) == 0) {
      return reply_with_error(ctx_, "ERR reached lua stack limit", /*counted=*/false);
    }
    const int top = lua_gettop(state_);
    if (has("err", LUA_TSTRING)) {
      const std::string_view error = errors::up_to_zero_byte(text());
      lua::push_raw_field(state_, top, lua::kCountedField);
      reply_with_error(ctx_, error, lua_toboolean(state_, -1) != 0);
    } else if (has("ok", LUA_TSTRING)) {
      reply_.status(errors::up_to_zero_byte(text()));
    } else if (has("double", LUA_TNUMBER)) {
      const double number = lua_tonumber(state_, -1);
      std::isnan(number) ? reply_.real("nan") : reply_double(reply_, number);
    } else if (has("big_number", LUA_TSTRING)) {
      reply_.big_number(on_one_line(text()));
    } else if (!wrote_verbatim(top)) {
      collection();
    }
    lua_settop(state_, top);
  }

  bool wrote_verbatim(int top) {
    if (!has("verbatim_string", LUA_TTABLE)) return false;
    if (!has("format", LUA_TSTRING) || !has("string", LUA_TSTRING, -2)) {
      lua_settop(state_, top);
      return false;
    }
    std::string format(errors::excerpt(lua::bytes_at(state_, -2), 3));
    format.resize(3, ' ');
    reply_.verbatim(text(), format);
    return true;
  }

  void collection() {
    const bool map = has("map", LUA_TTABLE);
    if (!map && !has("set", LUA_TTABLE)) return array();
    std::size_t size = 0;
    for (lua_pushnil(state_); lua_next(state_, -2) != 0; lua_pop(state_, 1)) ++size;
    map ? reply_.map(size) : reply_.set(size);
    for (lua_pushnil(state_); lua_next(state_, -2) != 0; lua_pop(state_, 1)) {
      lua_pushvalue(state_, -2);
      value();
      lua_pop(state_, 1);
      if (map) value();
    }
  }

  // It ends at the first nil.
  void array() {
    int size = 0;
    for (; lua_rawgeti(state_, -1, size + 1), !lua_isnil(state_, -1); lua_pop(state_, 1)) ++size;
    lua_pop(state_, 1);
    reply_.array(static_cast<std::size_t>(size));
    for (int index = 1; index <= size; ++index) {
      lua_rawgeti(state_, -1, index);
      value();
      lua_pop(state_, 1);
    }
  }

  CommandContext& ctx_;
  resp::ReplyWriter& reply_;
  lua_State* state_;
  resp::Protocol protocol_;
  std::size_t spare_bytes_;
};

}  // namespace

void reply_with_value(CommandContext& ctx, lua_State* state, resp::Protocol protocol,
                      std::size_t bytes_max) {
  ValueWriter(ctx, state, protocol, bytes_max).value();
}

void reply_with_error(CommandContext& ctx, std::string_view error, bool counted) {
  if (!counted) ctx.services().activity->note_error(error);
  ctx.note_failure();
  ctx.reply().error(error);
}

}  // namespace spillway
