#pragma once

#include "commands/command_context.h"

// The handlers that choose members of a set by chance.
namespace spillway {

void spop(CommandContext& ctx);
void srandmember(CommandContext& ctx);

}  // namespace spillway
