#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> hyperloglog_commands() { return {}; }

}  // namespace spillway
