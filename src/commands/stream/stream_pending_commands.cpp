#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> stream_pending_commands() { return {}; }

}  // namespace spillway
