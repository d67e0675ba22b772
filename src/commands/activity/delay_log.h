#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "spillway/clock.h"

namespace spillway {

// For LATENCY: when each kind of event has held up the executor, and for how long.
class DelayLog {
 public:
  // The longest delay of one second.
  struct Sample {
    std::chrono::sys_seconds time;
    std::chrono::milliseconds delay{};
  };
  struct History {
    // The last 160, oldest first. Never empty.
    std::deque<Sample> samples;
    // Of those that have been dropped too.
    std::chrono::milliseconds longest{};
  };
  using Events = std::map<std::string, History, std::less<>>;

  void add(std::string_view event, UnixMillis now, std::chrono::nanoseconds duration);
  Events& events() { return events_; }

 private:
  Events events_;
};

}  // namespace spillway
