#pragma once

#include <span>
#include <string>

#include "config/setting.h"
#include "config/settings.h"

namespace spillway {

Settings default_settings();

// Reads `[redis.conf] [--name value ...] [-]`, the arguments after the program's name, as
// redis-server does: first the file, then standard input for "-", then the options. It leaves the
// working directory as it is. Throws SettingError, naming the file, the line and the cause.
Settings load_settings(std::span<const std::string> arguments);

}  // namespace spillway
