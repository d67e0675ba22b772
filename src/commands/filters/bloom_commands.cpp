#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> bloom_commands() { return {}; }

}  // namespace spillway
