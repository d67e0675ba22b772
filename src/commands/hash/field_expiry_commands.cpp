#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> field_expiry_commands() { return {}; }

}  // namespace spillway
