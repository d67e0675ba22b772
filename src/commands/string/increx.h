#pragma once

#include "commands/command_context.h"

namespace spillway {

// Replies with the counter's value and the increment that was applied. A result out of bounds
// changes nothing, not even the expiry, unless SATURATE moves it to the bound.
void increx(CommandContext& ctx);

}  // namespace spillway
