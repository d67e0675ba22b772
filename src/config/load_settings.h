#pragma once

#include <span>
#include <string>
#include <string_view>

#include "config/setting.h"
#include "config/settings.h"

namespace spillway {

Settings default_settings();

// Reads `[redis.conf] [--name value ...] [-]`, the arguments after the program's name, as
// redis-server does: first the file, then standard input for "-", then the options. It leaves the
// working directory as it is. Throws SettingError, naming the file, the line and the cause.
Settings load_settings(std::span<const std::string> arguments);

// What the text of one file gives, with its includes. It passes over values that Spillway does not
// support, which the command line may override.
Settings settings_of(std::string_view text, std::string_view source);

}  // namespace spillway
