#pragma once

#include <optional>
#include <string>

#include "commands/command_context.h"
#include "commands/command_spec.h"

namespace spillway {

// Runs a command's handler in `context`, and sees that what it edits is logged. Returns the error
// reply if it was refused or could not read, in which case it has changed nothing, and what it has
// replied must be taken back. Clients and replay both come through here.
std::optional<std::string> dispatch(const CommandSpec& spec, CommandContext& context);

}  // namespace spillway
