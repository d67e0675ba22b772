#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> count_min_commands() { return {}; }

}  // namespace spillway
