#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> save_commands() { return {}; }

}  // namespace spillway
