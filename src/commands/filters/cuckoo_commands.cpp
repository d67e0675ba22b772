#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> cuckoo_commands() { return {}; }

}  // namespace spillway
