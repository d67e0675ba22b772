#pragma once

#include <string>
#include <string_view>

#include "commands/activity/delay_log.h"

// What LATENCY says to people.
namespace spillway {

// A bar for each sample.
std::string graph_delays(std::string_view event, const DelayLog::History& history, UnixMillis now);

// A paragraph of figures and advice for each event.
std::string diagnose_delays(const DelayLog::Events& events, bool monitoring);

}  // namespace spillway
