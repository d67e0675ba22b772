#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> eval_commands() { return {}; }

}  // namespace spillway
