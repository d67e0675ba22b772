#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> module_commands() { return {}; }

}  // namespace spillway
