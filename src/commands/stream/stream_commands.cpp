#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> stream_commands() { return {}; }

}  // namespace spillway
