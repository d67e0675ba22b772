#pragma once

#include "scripting/stack.h"

// Read-only tables, which Lua itself lacks. Scripts get an empty table that reads through to the
// contents, under a metatable that they can neither see nor replace. Each function that goes round
// metatables must therefore ask here first.
namespace spillway::lua {

// Replaces the table on top with a read-only view of it.
void seal(lua_State* state);

// Makes it an error to read a field that the table on top lacks.
void forbid_unknown_names(lua_State* state);

// Pops the table of globals, and seals it, the tables in it, and the metatable of strings.
void seal_globals(lua_State* state);

// Pops a table, whose fields are what scripts see as globals from then on.
void show_as_globals(lua_State* state);

// If the value at `index` is sealed, puts its contents in its place. No script may get them.
void unseal(lua_State* state, int index);

// Raises an error if the value at `index` is sealed.
void check_writable(lua_State* state, int index);

}  // namespace spillway::lua
