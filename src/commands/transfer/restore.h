#pragma once

#include "commands/command_context.h"

namespace spillway {

void restore(CommandContext& ctx);

}  // namespace spillway
