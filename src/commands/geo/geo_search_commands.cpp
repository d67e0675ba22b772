#include "commands/families.h"

namespace spillway {

std::span<const CommandSpec> geo_search_commands() { return {}; }

}  // namespace spillway
