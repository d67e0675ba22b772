#include "engine/gauges.h"

#include <chrono>

namespace spillway {

void Gauges::tick(Instant now) {
  constexpr std::chrono::milliseconds kPeriod(100);
  constexpr std::size_t kPeriods = 16;
  if (!samples_.empty() && now - samples_.back().time < kPeriod) return;
  if (samples_.size() > kPeriods) samples_.pop_front();
  samples_.push_back({now, traffic_, activity_.total_calls()});
  note_memory(allocator::statistics().allocated_bytes);
}

void Gauges::note_memory(std::size_t used_bytes) {
  if (used_bytes <= peak_bytes_) return;
  peak_bytes_ = used_bytes;
  peak_time_ = clock_.now();
}

void Gauges::reset() {
  samples_.clear();
  peak_bytes_ = 0;
}

template <typename Read>
double Gauges::rate(Read read) const {
  if (samples_.size() < 2) return 0;
  const std::chrono::duration<double> span = samples_.back().time - samples_.front().time;
  return static_cast<double>(read(samples_.back()) - read(samples_.front())) / span.count();
}

double Gauges::per_second(std::uint64_t TrafficStatistics::*counter) const {
  return rate([&](const Sample& sample) { return sample.traffic.*counter; });
}

double Gauges::calls_per_second() const {
  return rate([](const Sample& sample) { return sample.calls; });
}

}  // namespace spillway
