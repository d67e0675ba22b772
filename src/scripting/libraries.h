#pragma once

struct lua_State;

// What scripts find in Redis. Each adds to the table of globals, which is on top.
namespace spillway::lua {

// Those parts of Lua's own libraries that are safe, or can be made so.
void add_standard_libraries(lua_State* state);
void add_bit_library(lua_State* state);
void add_json_library(lua_State* state);
void add_msgpack_library(lua_State* state);
void add_struct_library(lua_State* state);

}  // namespace spillway::lua
