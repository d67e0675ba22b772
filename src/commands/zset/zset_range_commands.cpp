#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> zset_range_commands() { return {}; }

}  // namespace spillway
