#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

namespace spillway::bench {

// Counts latencies in buckets that are under 1% wide, at any magnitude.
class Histogram {
 public:
  Histogram();

  void record(std::chrono::nanoseconds latency, std::uint64_t times);
  void merge(const Histogram& other);

  std::uint64_t count() const { return count_; }
  // The latency that `percent` of those recorded do not exceed, rounded up to its bucket's end.
  // 100 gives the exact maximum, and an empty histogram gives zero.
  std::chrono::nanoseconds percentile(double percent) const;

 private:
  std::vector<std::uint64_t> buckets_;
  std::uint64_t count_ = 0;
  std::chrono::nanoseconds max_{};
};

}  // namespace spillway::bench
