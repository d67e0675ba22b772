#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> top_k_commands() { return {}; }

}  // namespace spillway
