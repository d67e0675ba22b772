#pragma once

#include "commands/scripting/script_run.h"

// The global `redis`.
namespace spillway {

// Adds it to the table on top, as a running script or function sees it.
void add_redis_api(lua_State* state, ScriptKind kind);

// Sets the fields of `redis`, on top, that a library may use while it loads too.
void set_log_and_version(lua_State* state);

}  // namespace spillway
