#pragma once

#include <exception>
#include <string>

#include "config/settings.h"

namespace spillway {

// Logs what is about to start, and each setting that means less or more than it does to Redis.
void log_startup_notes(const Settings& settings);

// The message of a failure, and then what to do about it. One about the contents of a file says
// that itself.
std::string with_advice(const std::exception& failure);

}  // namespace spillway
