#pragma once

#include "tools/spillway/command.h"

namespace spillway::tool {

Command store_group();

}  // namespace spillway::tool
