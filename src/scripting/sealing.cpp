#include "scripting/sealing.h"

#include <fmt/core.h>

namespace spillway::lua {
namespace {

constexpr std::string_view kReadOnly = "Attempt to modify a readonly table";

// A key that no script can make. A seal's metatable has the contents under it, and the registry has
// what `getmetatable` shows in place of that metatable.
void push_mark(lua_State* state) {
  static char mark = 0;
  lua_pushlightuserdata(state, &mark);
}

int refuse_assignment(lua_State* state) { raise(state, kReadOnly); }

int refuse_unknown_name(lua_State* state) {
  if (lua_isstring(state, 2) == 0) raise(state, "A global's name must be a string or number");
  raise(state, fmt::format("Script attempted to access nonexistent global variable '{}'",
                           lua_tostring(state, 2)));
}

// Pushes nothing if the value is not sealed.
bool push_contents(lua_State* state, int index) {
  if (lua_getmetatable(state, index) == 0) return false;
  push_mark(state);
  lua_rawget(state, -2);
  const bool sealed = lua_istable(state, -1);
  if (sealed) lua_insert(state, -2);
  lua_pop(state, sealed ? 1 : 2);
  return sealed;
}

// Pushes an empty table that is sealed, and is shown as its own metatable too.
void push_stand_in(lua_State* state) {
  push_mark(state);
  lua_rawget(state, LUA_REGISTRYINDEX);
  if (!lua_isnil(state, -1)) return;
  lua_pop(state, 1);
  lua_newtable(state);
  push_mark(state);
  lua_pushvalue(state, -2);
  lua_rawset(state, LUA_REGISTRYINDEX);

  lua_newtable(state);
  seal(state);
  lua_getmetatable(state, -1);
  lua_setmetatable(state, -3);
  lua_pop(state, 1);
}

}  // namespace

void seal(lua_State* state) {
  lua_newtable(state);
  lua_createtable(state, 0, 4);
  lua_pushvalue(state, -3);
  lua_setfield(state, -2, "__index");
  set_functions(state, {{"__newindex", refuse_assignment}});
  push_stand_in(state);
  lua_setfield(state, -2, "__metatable");
  push_mark(state);
  lua_pushvalue(state, -4);
  lua_rawset(state, -3);
  lua_setmetatable(state, -2);
  lua_remove(state, -2);
}

void forbid_unknown_names(lua_State* state) {
  lua_createtable(state, 0, 1);
  set_functions(state, {{"__index", refuse_unknown_name}});
  lua_setmetatable(state, -2);
}

void seal_globals(lua_State* state) {
  const int globals = lua_gettop(state);
  for (lua_pushnil(state); lua_next(state, globals) != 0; lua_settop(state, globals + 1)) {
    if (!lua_istable(state, -1)) continue;
    seal(state);
    lua_pushvalue(state, -2);
    lua_insert(state, -2);
    lua_rawset(state, globals);
  }

  push(state, "");
  lua_getmetatable(state, -1);
  lua_newtable(state);
  lua_getfield(state, globals, LUA_STRLIBNAME);
  lua_setfield(state, -2, "__index");
  seal(state);
  lua_setfield(state, -2, "__metatable");
  lua_settop(state, globals);

  forbid_unknown_names(state);
  lua_getfield(state, globals, "_G");
  lua_replace(state, LUA_GLOBALSINDEX);
  lua_pop(state, 1);
}

void show_as_globals(lua_State* state) {
  lua_getmetatable(state, LUA_GLOBALSINDEX);
  lua_insert(state, -2);
  lua_setfield(state, -2, "__index");
  lua_pop(state, 1);
}

void unseal(lua_State* state, int index) {
  if (push_contents(state, index)) lua_replace(state, index < 0 ? index - 1 : index);
}

void check_writable(lua_State* state, int index) {
  if (!push_contents(state, index)) return;
  push(state, kReadOnly);
  raise_top(state);
}

}  // namespace spillway::lua
