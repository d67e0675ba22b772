#pragma once

#include "config/settings.h"

namespace spillway {

// Logs what is about to start, and each setting that means less or more than it does to Redis.
void log_startup_notes(const Settings& settings);

}  // namespace spillway
