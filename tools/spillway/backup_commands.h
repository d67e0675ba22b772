#pragma once

#include "tools/spillway/command.h"

namespace spillway::tool {

Command backup_group();
Command restore_command();

}  // namespace spillway::tool
