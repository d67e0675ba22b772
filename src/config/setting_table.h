#pragma once

#include <span>
#include <string_view>

#include "config/setting.h"

namespace spillway {

// The one table that config files, the command line and CONFIG share. Any thread may read it.
std::span<const Setting> all_settings();

// By name or alias, in any letter case. Null if there is none.
const Setting* find_setting(std::string_view name);

}  // namespace spillway
