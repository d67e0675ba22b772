#pragma once

#include <span>
#include <string>
#include <string_view>

#include "config/settings.h"

namespace spillway {

// The `text` of `live.config_file`, changed as little as it takes to load as `live`. `user_lines`
// replace its own. It reads the files that the text includes. Throws SettingError if the text does
// not load, or if no change to it would do.
std::string rewrite_config(std::string_view text, const Settings& live,
                           std::span<const std::string> user_lines);

}  // namespace spillway
