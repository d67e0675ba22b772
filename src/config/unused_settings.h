#pragma once

#include <vector>

#include "config/setting.h"

namespace spillway {

// The rows of the settings of Redis, from 6.2 on, and of Valkey that mean nothing here.
std::vector<Setting> unused_settings();

// Names, in one line of the log, those that `settings` has been given and `before` had not.
void log_unused_settings(const Settings& settings, const Settings& before);

}  // namespace spillway
