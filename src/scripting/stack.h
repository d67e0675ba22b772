#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <lua5.1/lua.hpp>
#include <string_view>

// Lua's stack in the terms of C++. This is Lua's C++ build, so an error runs destructors on its
// way. But Lua takes any other exception for an error of its own, so none may reach it.
namespace spillway::lua {

inline void push(lua_State* state, std::string_view bytes) {
  lua_pushlstring(state, bytes.data(), bytes.size());
}

// A number is made a string in its place. Any other type reads as empty.
inline std::string_view bytes_at(lua_State* state, int index) {
  std::size_t size = 0;
  const char* const bytes = lua_tolstring(state, index, &size);
  return {bytes != nullptr ? bytes : "", size};
}

inline std::string_view check_bytes(lua_State* state, int argument) {
  std::size_t size = 0;
  const char* const bytes = luaL_checklstring(state, argument, &size);
  return {bytes, size};
}

// Pushes a field of the table at `index` without asking its metatable, and returns its type.
inline int push_raw_field(lua_State* state, int index, std::string_view name) {
  push(state, name);
  lua_rawget(state, index < 0 ? index - 1 : index);
  return lua_type(state, -1);
}

// These three set fields of the table on top.
inline void set_text(lua_State* state, const char* name, std::string_view text) {
  push(state, text);
  lua_setfield(state, -2, name);
}

inline void set_number(lua_State* state, const char* name, double number) {
  lua_pushnumber(state, number);
  lua_setfield(state, -2, name);
}

inline void set_functions(lua_State* state, std::initializer_list<luaL_Reg> functions) {
  for (const auto& [name, function] : functions) {
    lua_pushcfunction(state, function);
    lua_setfield(state, -2, name);
  }
}

[[noreturn]] inline void raise_top(lua_State* state) {
  lua_error(state);
  __builtin_unreachable();
}

// The message starts with the script's line.
[[noreturn]] inline void raise(lua_State* state, std::string_view message) {
  luaL_where(state, 1);
  push(state, message);
  lua_concat(state, 2);
  raise_top(state);
}

// What does not fit becomes the least integer, as in Redis on x86.
inline std::int64_t to_int64(double number) {
  return number >= -0x1p63 && number < 0x1p63 ? static_cast<std::int64_t>(number)
                                              : std::numeric_limits<std::int64_t>::min();
}

}  // namespace spillway::lua
