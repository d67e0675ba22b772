#pragma once

#include "commands/command_context.h"

// The handlers that list fields without being given their names.
namespace spillway {

void hgetall(CommandContext& ctx);
void hkeys(CommandContext& ctx);
void hvals(CommandContext& ctx);
void hscan(CommandContext& ctx);
void hrandfield(CommandContext& ctx);

}  // namespace spillway
