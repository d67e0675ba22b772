#pragma once

#include <optional>
#include <string>

#include "commands/command_context.h"
#include "commands/command_spec.h"

namespace spillway {

// Runs a command's handler in `context`, and sees that what it edits is logged. Returns the error
// reply if it was refused or could not read, in which case it has changed nothing and its replies
// are taken back. Clients and replay both come through here.
std::optional<std::string> dispatch(const CommandSpec& spec, CommandContext& context);

// The same for one of the commands that make up a unit. A failed read is left to end them all.
std::optional<std::string> dispatch_nested(const CommandSpec& spec, CommandContext& context);

}  // namespace spillway
