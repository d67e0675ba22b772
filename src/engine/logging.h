#pragma once

#include <string_view>

#include "config/settings.h"

namespace spillway {

// Sends the server's own log to `logfile`, or to standard output, and to syslog if that is enabled.
// Throws if the file cannot open.
void start_logging(const Settings& settings);
void set_log_level(LogLevel level);
// Says why the server cannot go on: on standard error, and in `logfile` and syslog.
void report_failure(std::string_view reason);

}  // namespace spillway
