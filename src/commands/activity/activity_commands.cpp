#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> activity_commands() { return {}; }

}  // namespace spillway
