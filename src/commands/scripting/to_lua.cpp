#include <limits>
#include <string>

#include "commands/scripting/conversion.h"
#include "commands/zset/doubles.h"
#include "scripting/sandbox.h"
#include "scripting/stack.h"
#include "spillway/resp/reply_reader.h"
#include "spillway/text.h"

namespace spillway {
namespace {

// Makes the value on top the only field of a table.
void wrap(lua_State* state, const char* field) {
  lua_createtable(state, 0, 1);
  lua_insert(state, -2);
  lua_setfield(state, -2, field);
}

void push_wrapped(lua_State* state, const char* field, std::string_view text) {
  lua_createtable(state, 0, 1);
  lua::set_text(state, field, text);
}

void push_next(lua_State* state, std::string_view& rest);

void push_array(lua_State* state, int elements, std::string_view& rest) {
  lua_createtable(state, elements, 0);
  for (int index = 1; index <= elements; ++index) {
    push_next(state, rest);
    lua_rawseti(state, -2, index);
  }
}

void push_map_or_set(lua_State* state, const resp::Token& token, std::string_view& rest) {
  const bool map = token.marker == '%';
  lua_newtable(state);
  for (std::size_t taken = 0; taken < token.children; taken += map ? 2 : 1) {
    push_next(state, rest);
    map ? push_next(state, rest) : lua_pushboolean(state, 1);
    lua_rawset(state, -3);
  }
  wrap(state, map ? "map" : "set");
}

void push_next(lua_State* state, std::string_view& rest) {
  const std::optional<resp::Token> taken = resp::take_token(rest);
  ensure(taken.has_value(), "a command that a script calls gives a whole reply");
  const resp::Token& token = *taken;
  if (token.null) return token.marker == '_' ? lua_pushnil(state) : lua_pushboolean(state, 0);
  if (token.children > 0) luaL_checkstack(state, LUA_MINSTACK, "the reply is nested too deeply");
  switch (token.marker) {
    case '$':
      return lua::push(state, token.text);
    case ':':
      return lua_pushinteger(state, parse_integer(token.text).value_or(0));
    case '+':
      return push_wrapped(state, "ok", token.text);
    case '-':
      return push_counted_error(state, token.text);
    case '#':
      return lua_pushboolean(state, token.text == "t" ? 1 : 0);
    case '(':
      return push_wrapped(state, "big_number", token.text);
    case ',':
      lua_pushnumber(state,
                     parse_double(token.text).value_or(std::numeric_limits<double>::quiet_NaN()));
      return wrap(state, "double");
    case '=':
      push_wrapped(state, "string", token.text.substr(4));
      lua::set_text(state, "format", token.text.substr(0, 3));
      return wrap(state, "verbatim_string");
    case '%':
    case '~':
      return push_map_or_set(state, token, rest);
    default:
      return push_array(state, static_cast<int>(token.children), rest);
  }
}

}  // namespace

void push_reply(lua_State* state, std::string_view reply) { push_next(state, reply); }

void push_error(lua_State* state, std::string_view error) {
  while (error.ends_with('\n') || error.ends_with('\r')) error.remove_suffix(1);
  const bool has_code = error.find(' ') != std::string_view::npos;
  push_wrapped(state, "err", has_code ? std::string(error) : "ERR " + std::string(error));
}

void push_counted_error(lua_State* state, std::string_view error) {
  push_error(state, error);
  lua_pushboolean(state, 1);
  lua_setfield(state, -2, lua::kCountedField);
}

void raise_error(lua_State* state, std::string_view error) {
  push_error(state, error);
  lua::raise_top(state);
}

}  // namespace spillway
