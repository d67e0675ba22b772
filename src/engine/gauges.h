#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include "commands/activity/activity.h"
#include "engine/statistics.h"
#include "keyspace/allocator.h"
#include "spillway/clock.h"

namespace spillway {

// The figures of INFO that take sampling: rates over the last 1.6 seconds, and the peak of memory.
class Gauges {
 public:
  Gauges(const TrafficStatistics& traffic, const Activity& activity, const Clock& clock)
      : traffic_(traffic), activity_(activity), clock_(clock) {}

  // Takes a sample if one is due.
  void tick(Instant now);
  void note_memory(std::size_t used_bytes);
  // Along with the counters that it samples.
  void reset();

  double per_second(std::uint64_t TrafficStatistics::*counter) const;
  double calls_per_second() const;
  std::size_t startup_bytes() const { return startup_bytes_; }
  std::size_t peak_bytes() const { return peak_bytes_; }
  UnixMillis peak_time() const { return peak_time_; }

 private:
  struct Sample {
    Instant time;
    TrafficStatistics traffic;
    std::uint64_t calls = 0;
  };

  template <typename Read>
  double rate(Read read) const;

  const TrafficStatistics& traffic_;
  const Activity& activity_;
  const Clock& clock_;
  std::deque<Sample> samples_;
  const std::size_t startup_bytes_ = allocator::statistics().allocated_bytes;
  std::size_t peak_bytes_ = 0;
  UnixMillis peak_time_;
};

}  // namespace spillway
