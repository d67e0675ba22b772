#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace spillway {

// Counts latencies in buckets that are under 1% wide, at any magnitude. It takes 1 KiB for each
// doubling up to the longest.
class Histogram {
 public:
  void record(std::chrono::nanoseconds latency, std::uint64_t times = 1) {
    if (times == 0) return;
    const std::size_t bucket = bucket_of(latency);
    if (bucket >= buckets_.size()) [[unlikely]] {
      reach(bucket);
    }
    buckets_[bucket] += times;
    count_ += times;
    max_ = std::max(max_, latency);
  }
  void merge(const Histogram& other);

  std::uint64_t count() const { return count_; }
  // Of those up to the end of the bucket that `latency` falls in.
  std::uint64_t count_through(std::chrono::nanoseconds latency) const;
  static std::chrono::nanoseconds bucket_end(std::chrono::nanoseconds latency);
  // The latency that `percent` of those recorded do not exceed, rounded up to its bucket's end.
  // 100 gives the exact maximum, and an empty histogram gives zero.
  std::chrono::nanoseconds percentile(double percent) const;

 private:
  static constexpr std::uint64_t kPrecisionBits = 7;
  static constexpr std::uint64_t kBucketsPerDoubling = 1U << kPrecisionBits;

  static std::size_t bucket_of(std::chrono::nanoseconds latency) {
    const auto ns = static_cast<std::uint64_t>(latency.count());
    const std::uint64_t shift = std::bit_width(ns | kBucketsPerDoubling) - kPrecisionBits - 1;
    return shift * kBucketsPerDoubling + (ns >> shift);
  }
  static std::chrono::nanoseconds end_of(std::size_t bucket);
  void reach(std::size_t bucket);

  std::vector<std::uint64_t> buckets_;
  std::uint64_t count_ = 0;
  std::chrono::nanoseconds max_{};
};

}  // namespace spillway
