#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> dump_commands() { return {}; }

}  // namespace spillway
