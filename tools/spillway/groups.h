#pragma once

#include <vector>

#include "tools/spillway/command.h"

namespace spillway::tool {

// In the order of the help.
std::vector<Command> all_groups();

}  // namespace spillway::tool
