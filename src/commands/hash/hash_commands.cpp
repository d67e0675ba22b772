#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> hash_commands() { return {}; }

}  // namespace spillway
