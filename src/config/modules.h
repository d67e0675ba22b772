#pragma once

#include <span>
#include <string>
#include <string_view>

#include "config/settings.h"

namespace spillway {

// Does what loading a module would. RedisBloom is built in, so its file is never opened, and its
// `arguments` only change settings. Throws SettingError for any other module or a bad argument.
void load_module(Settings& settings, std::string_view path, std::span<const std::string> arguments);

}  // namespace spillway
