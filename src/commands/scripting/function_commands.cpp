#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> function_commands() { return {}; }

}  // namespace spillway
