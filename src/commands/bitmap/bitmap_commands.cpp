#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> bitmap_commands() { return {}; }

}  // namespace spillway
