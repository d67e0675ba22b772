#pragma once

#include <cstddef>
#include <string_view>

#include "commands/command_context.h"

struct lua_State;

// Between replies and Lua's values, by Redis's rules.
namespace spillway {

// Pushes a whole reply.
void push_reply(lua_State* state, std::string_view reply);

// Pushes the table for an error, which gets the code ERR if it is a single word.
void push_error(lua_State* state, std::string_view error);
// The same for one that the statistics have already.
void push_counted_error(lua_State* state, std::string_view error);
[[noreturn]] void raise_error(lua_State* state, std::string_view error);

// Replies with the value on top, for a script that speaks `protocol`. Tables may share their parts,
// so a reply can be far larger than its value: beyond `bytes_max` the script is stopped.
void reply_with_value(CommandContext& ctx, lua_State* state, resp::Protocol protocol,
                      std::size_t bytes_max);

// For an error that cannot be thrown, since the script may have written.
void reply_with_error(CommandContext& ctx, std::string_view error, bool counted);

}  // namespace spillway
