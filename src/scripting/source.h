#pragma once

#include <string_view>

struct lua_State;

namespace spillway::lua {

// Pushes the compiled function, or else the error's text and returns false. Bytecode is read as
// text, and so is a syntax error.
bool compile(lua_State* state, std::string_view source, const char* chunk_name);

}  // namespace spillway::lua
