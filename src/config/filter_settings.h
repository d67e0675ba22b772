#pragma once

#include <vector>

#include "config/setting.h"

namespace spillway {

// The rows of RedisBloom's settings, which refuse values in that module's words.
std::vector<Setting> filter_settings();

}  // namespace spillway
