#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> set_algebra_commands() { return {}; }

}  // namespace spillway
