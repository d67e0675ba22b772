// `cjson`: its functions and their options.

#include <fmt/core.h>

#include <array>
#include <limits>
#include <new>

#include "scripting/json.h"
#include "scripting/libraries.h"
#include "scripting/sealing.h"
#include "scripting/stack.h"

namespace spillway::lua {
namespace {

// The upvalues of each function.
constexpr int kOptions = lua_upvalueindex(1);
constexpr int kArrayMetatable = lua_upvalueindex(2);

constexpr int kIntMax = std::numeric_limits<int>::max();

JsonOptions& options_of(lua_State* state) {
  return *static_cast<JsonOptions*>(lua_touserdata(state, kOptions));
}

int encode(lua_State* state) {
  luaL_argcheck(state, lua_gettop(state) == 1, 1, "expected 1 argument");
  encode_json(state, options_of(state));
  return 1;
}

int decode(lua_State* state) {
  luaL_argcheck(state, lua_gettop(state) == 1, 1, "expected 1 argument");
  decode_json(state, check_bytes(state, 1), options_of(state), kArrayMetatable);
  return 1;
}

void take_arguments(lua_State* state, int count) {
  luaL_argcheck(state, lua_gettop(state) <= count, count + 1, "found too many arguments");
  lua_settop(state, count);
}

// These two set an option unless their argument is nil, and push its value.
void exchange_number(lua_State* state, int argument, int& option, int min, int max) {
  if (!lua_isnil(state, argument)) {
    const int number = luaL_checkint(state, argument);
    if (number < min || number > max) {
      luaL_argerror(state, 1, fmt::format("expected integer between {} and {}", min, max).c_str());
    }
    option = number;
  }
  lua_pushinteger(state, option);
}

void exchange_switch(lua_State* state, int& option, const char* third_choice = nullptr) {
  const std::array<const char*, 4> choices = {"off", "on", third_choice, nullptr};
  if (lua_isboolean(state, 1)) {
    option = lua_toboolean(state, 1);
  } else if (!lua_isnil(state, 1)) {
    option = luaL_checkoption(state, 1, nullptr, choices.data());
  }
  option <= 1 ? lua_pushboolean(state, option) : lua_pushstring(state, third_choice);
}

template <int JsonOptions::*kOption, int kMax>
int number_option(lua_State* state) {
  take_arguments(state, 1);
  exchange_number(state, 1, options_of(state).*kOption, 1, kMax);
  return 1;
}

template <int JsonOptions::*kOption>
int switch_option(lua_State* state) {
  take_arguments(state, 1);
  exchange_switch(state, options_of(state).*kOption);
  return 1;
}

int encode_invalid_numbers(lua_State* state) {
  take_arguments(state, 1);
  exchange_switch(state, options_of(state).encode_invalid_numbers, "null");
  return 1;
}

int encode_sparse_array(lua_State* state) {
  JsonOptions& options = options_of(state);
  take_arguments(state, 3);
  exchange_switch(state, options.sparse_as_object);
  exchange_number(state, 2, options.sparse_ratio, 0, kIntMax);
  exchange_number(state, 3, options.sparse_safe, 0, kIntMax);
  return 3;
}

// The library, with options of its own.
int make_library(lua_State* state) {
  const luaL_Reg functions[] = {
      {"encode", encode},
      {"decode", decode},
      {"encode_sparse_array", encode_sparse_array},
      {"encode_max_depth", number_option<&JsonOptions::encode_depth_max, kIntMax>},
      {"decode_max_depth", number_option<&JsonOptions::decode_depth_max, kIntMax>},
      {"encode_number_precision", number_option<&JsonOptions::precision, 14>},
      {"encode_keep_buffer", switch_option<&JsonOptions::keep_buffer>},
      {"encode_invalid_numbers", encode_invalid_numbers},
      {"decode_invalid_numbers", switch_option<&JsonOptions::decode_invalid_numbers>},
      {"decode_array_with_array_mt", switch_option<&JsonOptions::mark_arrays>},
      {"new", make_library}};

  new (lua_newuserdata(state, sizeof(JsonOptions))) JsonOptions();
  lua_newtable(state);
  lua_pushboolean(state, 1);
  lua_setfield(state, -2, kJsonArrayField);
  seal(state);

  lua_newtable(state);
  for (const auto& [name, function] : functions) {
    lua_pushvalue(state, -3);
    lua_pushvalue(state, -3);
    lua_pushcclosure(state, function, 2);
    lua_setfield(state, -2, name);
  }
  lua_pushlightuserdata(state, nullptr);
  lua_setfield(state, -2, "null");
  set_text(state, "_NAME", "cjson");
  set_text(state, "_VERSION", "2.1.0");
  return 1;
}

}  // namespace

void add_json_library(lua_State* state) {
  lua_pushcfunction(state, make_library);
  lua_call(state, 0, 1);
  lua_setfield(state, -2, "cjson");
}

}  // namespace spillway::lua
