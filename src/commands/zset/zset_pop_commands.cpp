#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> zset_pop_commands() { return {}; }

}  // namespace spillway
