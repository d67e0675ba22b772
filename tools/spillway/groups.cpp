#include "tools/spillway/groups.h"

namespace spillway::tool {

std::vector<Command> all_groups() { return {}; }

}  // namespace spillway::tool
