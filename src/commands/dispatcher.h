#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "commands/command_context.h"
#include "commands/command_spec.h"

namespace spillway {

// Runs a command's handler in `context`, and sees that what it edits is logged. Returns the error
// reply if it was refused or could not read, in which case it has changed nothing, and its replies
// from `start` on are taken back. Clients and replay both come through here.
std::optional<std::string> dispatch(const CommandSpec& spec, CommandContext& context,
                                    std::uint64_t start);

// The same for one of the commands of a transaction or a script, which is also checked against its
// user's rules, counted, and shown to monitors. A failed read is left to end them all.
std::optional<std::string> dispatch_nested(const CommandSpec& spec, CommandContext& context);

// The same with none of that, for a handler that has another do its work.
std::optional<std::string> run_handler(const CommandSpec& spec, CommandContext& context,
                                       std::uint64_t start);

// What follows every command of a client's, nested or not, that has run or blocked.
void note_run(const CommandSpec& spec, CommandContext& context);

}  // namespace spillway
