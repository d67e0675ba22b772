#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> sort_commands() { return {}; }

}  // namespace spillway
