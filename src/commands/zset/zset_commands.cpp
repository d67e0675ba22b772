#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> zset_commands() { return {}; }

}  // namespace spillway
