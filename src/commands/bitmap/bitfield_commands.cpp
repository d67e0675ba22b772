#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> bitfield_commands() { return {}; }

}  // namespace spillway
