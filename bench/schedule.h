#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>

#include "bench/key_chooser.h"
#include "bench/options.h"
#include "spillway/clock.h"

namespace spillway::bench {

// When one thread's batches are due, how large they are, and when they end.
class Schedule {
 public:
  Schedule(const Options& options, Lane lane, Instant start)
      : start_(start),
        end_(options.duration ? after_start(*options.duration) : Instant::max()),
        pipeline_(options.pipeline),
        lane_(lane),
        requests_per_second_(options.requests_per_second),
        quota_(options.requests ? lane.share_of(*options.requests)
                                : std::numeric_limits<std::uint64_t>::max()) {}

  // At a fixed rate this does not slip when the server does, so waiting counts as latency.
  Instant next_due(Instant now) const {
    if (!requests_per_second_) return now;
    const std::uint64_t earlier_requests = sent_ * lane_.count + lane_.index * pipeline_;
    return after_start(Seconds(static_cast<double>(earlier_requests) / *requests_per_second_));
  }

  bool over(Instant now) const { return sent_ == quota_ || std::max(now, next_due(now)) >= end_; }

  // Returns how many requests the batch holds.
  std::uint64_t take_batch() {
    const std::uint64_t requests = std::min(pipeline_, quota_ - sent_);
    sent_ += requests;
    return requests;
  }

 private:
  Instant after_start(Seconds time) const {
    return start_ + std::chrono::round<Instant::duration>(time);
  }

  Instant start_;
  Instant end_;
  std::uint64_t pipeline_;
  Lane lane_;
  std::optional<double> requests_per_second_;
  std::uint64_t quota_;
  std::uint64_t sent_ = 0;
};

}  // namespace spillway::bench
