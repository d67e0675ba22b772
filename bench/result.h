#pragma once

#include <cstdint>

#include "bench/options.h"
#include "spillway/histogram.h"

namespace spillway::bench {

struct Result {
  // One entry for each answered request.
  Histogram latencies;
  std::uint64_t misses = 0;
  // Over all subscribers.
  std::uint64_t messages = 0;
  // From the start to the last reply or message.
  Seconds elapsed{};
  // This program's own, user and system.
  Seconds cpu{};
};

}  // namespace spillway::bench
