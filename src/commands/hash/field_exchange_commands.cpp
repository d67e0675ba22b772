#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> field_exchange_commands() { return {}; }

}  // namespace spillway
