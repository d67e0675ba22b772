#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> list_pop_commands() { return {}; }

}  // namespace spillway
