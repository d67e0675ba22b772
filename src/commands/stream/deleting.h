#pragma once

#include "commands/command_context.h"

// The commands that delete entries by their IDs.
namespace spillway::streams {

void xdel(CommandContext& ctx);
void xdelex(CommandContext& ctx);
void xackdel(CommandContext& ctx);

}  // namespace spillway::streams
