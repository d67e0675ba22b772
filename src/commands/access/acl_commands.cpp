#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> acl_commands() { return {}; }

}  // namespace spillway
