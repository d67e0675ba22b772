#pragma once

#include <span>
#include <string_view>

#include "commands/command_context.h"
#include "commands/command_spec.h"

namespace spillway {

// Replies with a line of usage and a summary for each of these subcommands.
void reply_help(CommandContext& ctx, std::span<const CommandSpec* const> subcommands);

// The handler of every container's HELP, which it reads from the command table.
void container_help(CommandContext& ctx);

}  // namespace spillway
