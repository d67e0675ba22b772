#pragma once

#include "commands/command_context.h"

// The commands that move pending entries from one consumer to another.
namespace spillway::streams {

void xclaim(CommandContext& ctx);
void xautoclaim(CommandContext& ctx);

}  // namespace spillway::streams
