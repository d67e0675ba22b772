#pragma once

#include "commands/command_context.h"

// The handlers of FUNCTION LIST and FUNCTION STATS.
namespace spillway {

void list_functions(CommandContext& ctx);
void report_function_statistics(CommandContext& ctx);

}  // namespace spillway
