// Lua's own libraries, with a guard before or a stand-in for each function that is unsafe.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ctime>

#include "scripting/libraries.h"
#include "scripting/sandbox.h"
#include "scripting/sealing.h"
#include "scripting/source.h"
#include "scripting/stack.h"

namespace spillway::lua {
namespace {

using Guard = void (*)(lua_State*);

template <Guard kGuard>
int call_guarded(lua_State* state) {
  kGuard(state);
  return lua_tocfunction(state, lua_upvalueindex(1))(state);
}

// For functions of the table on top that have no upvalues.
template <Guard kGuard>
void guard(lua_State* state, std::initializer_list<const char*> names) {
  for (const char* const name : names) {
    lua_getfield(state, -1, name);
    lua_pushcclosure(state, call_guarded<kGuard>, 1);
    lua_setfield(state, -2, name);
  }
}

void writes_first(lua_State* state) { check_writable(state, 1); }
void reads_first(lua_State* state) { unseal(state, 1); }
void tunes_collector(lua_State* state) { Sandbox::of(state).note_collector_tuned(); }
// A coroutine counts its own instructions, so many short ones would never be checked.
void starts_coroutine(lua_State* state) { Sandbox::of(state).check_in(state); }

// The matcher recurses without bound, once for each capture and repetition.
void matches_pattern(lua_State* state) {
  constexpr std::ptrdiff_t kRecursionsMax = 5000;
  const std::string_view pattern = bytes_at(state, 2);
  if (std::ssize(pattern) <= kRecursionsMax) return;
  const auto recurses = [](char c) {
    return std::string_view("()?*+-").find(c) != std::string_view::npos;
  };
  if (std::ranges::count_if(pattern, recurses) > kRecursionsMax)
    raise(state, "pattern too complex");
}

void finds(lua_State* state) {
  if (const bool plain = lua_toboolean(state, 4) != 0; !plain) matches_pattern(state);
}

// The error that stops a script comes from a hook, and no hook could stop a handler of it.
int handle_unless_stopped(lua_State* state) {
  if (Sandbox::of(state).stopped()) return 1;
  lua_pushvalue(state, lua_upvalueindex(1));
  lua_insert(state, 1);
  lua_call(state, lua_gettop(state) - 1, 1);
  return 1;
}

void handles_errors(lua_State* state) {
  if (!lua_isfunction(state, 2)) return;
  lua_settop(state, 2);
  lua_pushcclosure(state, handle_unless_stopped, 1);
}

// As in Redis, a command's error is caught as its text.
int protected_call(lua_State* state) {
  luaL_checkany(state, 1);
  lua_pushboolean(state, 1);
  lua_insert(state, 1);
  if (lua_pcall(state, lua_gettop(state) - 2, LUA_MULTRET, 0) == 0) return lua_gettop(state);
  lua_pushboolean(state, 0);
  lua_replace(state, 1);
  if (lua_istable(state, 2) && push_raw_field(state, 2, "err") == LUA_TSTRING)
    lua_replace(state, 2);
  lua_settop(state, 2);
  return 2;
}

int next_field(lua_State* state) {
  luaL_checktype(state, 1, LUA_TTABLE);
  lua_settop(state, 2);
  unseal(state, 1);
  if (lua_next(state, 1) != 0) return 2;
  lua_pushnil(state);
  return 1;
}

// Lua's own overflows on a wide range (CVE-2025-46817).
int unpack(lua_State* state) {
  luaL_checktype(state, 1, LUA_TTABLE);
  const std::int64_t first = luaL_optint(state, 2, 1);
  const std::int64_t last = luaL_optint(state, 3, static_cast<lua_Integer>(lua_objlen(state, 1)));
  const std::int64_t count = std::max<std::int64_t>(last - first + 1, 0);
  if (count > LUAI_MAXCSTACK || lua_checkstack(state, static_cast<int>(count)) == 0) {
    raise(state, "too many results to unpack");
  }
  for (std::int64_t index = first; index <= last; ++index) {
    lua_pushinteger(state, index);
    lua_rawget(state, 1);
  }
  return static_cast<int>(count);
}

int return_compiled(lua_State* state, std::string_view source, const char* chunk_name) {
  if (compile(state, source, chunk_name)) return 1;
  lua_pushnil(state);
  lua_insert(state, -2);
  return 2;
}

int load_string(lua_State* state) {
  const std::string_view source = check_bytes(state, 1);
  return return_compiled(state, source, luaL_optstring(state, 2, lua_tostring(state, 1)));
}

// Returns all that the reader gives, so that no Lua code runs in the middle of a parse.
int read_source(lua_State* state) {
  luaL_Buffer source;
  luaL_buffinit(state, &source);
  while (true) {
    Sandbox::of(state).check_in(state);
    lua_pushvalue(state, 1);
    lua_call(state, 0, 1);
    if (!lua_isnil(state, -1) && lua_isstring(state, -1) == 0) {
      raise(state, "reader function must return a string");
    }
    if (bytes_at(state, -1).empty()) break;
    luaL_addvalue(&source);
  }
  lua_pop(state, 1);
  luaL_pushresult(&source);
  return 1;
}

int load_pieces(lua_State* state) {
  const char* const chunk_name = luaL_optstring(state, 2, "=(load)");
  luaL_checktype(state, 1, LUA_TFUNCTION);
  lua_pushnil(state);
  lua_pushcfunction(state, read_source);
  lua_pushvalue(state, 1);
  if (lua_pcall(state, 1, 1, 0) != 0) return 2;
  return return_compiled(state, bytes_at(state, -1), chunk_name);
}

// POSIX's lrand48, so that a seed gives the numbers that it gives in Redis.
int random_number(lua_State* state) {
  constexpr std::uint64_t kRange = 0x7fffffff;
  std::uint64_t& bits = Sandbox::of(state).random_state();
  bits = (bits * 0x5deece66d + 11) & 0xffff'ffff'ffff;
  const double fraction = static_cast<double>((bits >> 17) % kRange) / kRange;
  const int count = lua_gettop(state);
  if (count > 2) raise(state, "wrong number of arguments");
  if (count == 0) {
    lua_pushnumber(state, fraction);
    return 1;
  }
  const double low = count == 2 ? luaL_checkint(state, 1) : 1;
  const double high = luaL_checkint(state, count);
  luaL_argcheck(state, low <= high, count, "interval is empty");
  lua_pushnumber(state, low + std::floor(fraction * (high - low + 1)));
  return 1;
}

int seed_random(lua_State* state) {
  const auto seed = static_cast<std::uint32_t>(luaL_checkinteger(state, 1));
  Sandbox::of(state).seed_random(std::uint64_t{seed} << 16 | 0x330e);
  return 0;
}

int processor_seconds(lua_State* state) {
  lua_pushnumber(state, static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  return 1;
}

void secure_base_library(lua_State* state) {
  // The last three reach other code's globals, or run code from the collector (CVE-2025-46818).
  for (const char* const name : {"dofile", "loadfile", "print", "getfenv", "setfenv", "newproxy"}) {
    lua_pushnil(state);
    lua_setfield(state, -2, name);
  }
  guard<writes_first>(state, {"rawset", "setmetatable"});
  guard<reads_first>(state, {"rawget"});
  guard<tunes_collector>(state, {"collectgarbage"});
  guard<handles_errors>(state, {"xpcall"});
  set_functions(state, {{"load", load_pieces},
                        {"loadstring", load_string},
                        {"next", next_field},
                        {"pcall", protected_call},
                        {"unpack", unpack}});
  // `pairs` returns its upvalue.
  lua_getfield(state, -1, "pairs");
  lua_getfield(state, -2, "next");
  lua_setupvalue(state, -2, 1);
  lua_pop(state, 1);
}

}  // namespace

void add_standard_libraries(lua_State* state) {
  const int globals = lua_gettop(state);
  for (const lua_CFunction open : {luaopen_base, luaopen_table, luaopen_string, luaopen_math}) {
    lua_pushcfunction(state, open);
    lua_call(state, 0, 0);
  }
  secure_base_library(state);

  lua_getfield(state, globals, LUA_TABLIBNAME);
  guard<writes_first>(state, {"insert"});
  guard<reads_first>(state, {"foreach"});
  lua_getfield(state, globals, LUA_STRLIBNAME);
  guard<matches_pattern>(state, {"gfind", "gmatch", "gsub", "match"});
  guard<finds>(state, {"find"});
  lua_getfield(state, globals, LUA_COLIBNAME);
  guard<starts_coroutine>(state, {"create", "wrap"});
  lua_getfield(state, globals, LUA_MATHLIBNAME);
  set_functions(state, {{"random", random_number}, {"randomseed", seed_random}});
  lua_settop(state, globals);

  lua_newtable(state);
  set_functions(state, {{"clock", processor_seconds}});
  lua_setfield(state, globals, LUA_OSLIBNAME);
}

}  // namespace spillway::lua
