#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> stream_info_commands() { return {}; }

}  // namespace spillway
