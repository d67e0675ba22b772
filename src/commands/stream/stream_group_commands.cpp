#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> stream_group_commands() { return {}; }

}  // namespace spillway
