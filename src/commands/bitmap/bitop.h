#pragma once

#include "commands/command_context.h"

namespace spillway {

void bitop(CommandContext& ctx);

}  // namespace spillway
