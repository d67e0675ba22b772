#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> geo_commands() { return {}; }

}  // namespace spillway
