#pragma once

#include "commands/command_context.h"

namespace spillway {

void pfselftest(CommandContext& ctx);

}  // namespace spillway
