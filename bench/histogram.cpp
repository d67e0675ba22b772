#include "bench/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>

namespace spillway::bench {
namespace {

// Each doubling of the latency is cut into 2^7 buckets.
constexpr std::uint64_t kPrecisionBits = 7;
constexpr std::uint64_t kBucketsPerDoubling = 1U << kPrecisionBits;

std::size_t bucket_of(std::uint64_t latency_ns) {
  const std::uint64_t shift = std::bit_width(latency_ns | kBucketsPerDoubling) - kPrecisionBits - 1;
  return shift * kBucketsPerDoubling + (latency_ns >> shift);
}

std::chrono::nanoseconds end_of(std::size_t bucket) {
  const std::uint64_t shift = std::max<std::uint64_t>(bucket / kBucketsPerDoubling, 1) - 1;
  return std::chrono::nanoseconds(((bucket - shift * kBucketsPerDoubling + 1) << shift) - 1);
}

}  // namespace

Histogram::Histogram() : buckets_(bucket_of(std::numeric_limits<std::uint64_t>::max()) + 1) {}

void Histogram::record(std::chrono::nanoseconds latency, std::uint64_t times) {
  if (times == 0) return;
  buckets_[bucket_of(static_cast<std::uint64_t>(latency.count()))] += times;
  count_ += times;
  max_ = std::max(max_, latency);
}

void Histogram::merge(const Histogram& other) {
  std::ranges::transform(buckets_, other.buckets_, buckets_.begin(), std::plus());
  count_ += other.count_;
  max_ = std::max(max_, other.max_);
}

std::chrono::nanoseconds Histogram::percentile(double percent) const {
  const auto wanted = std::clamp<std::uint64_t>(
      static_cast<std::uint64_t>(std::ceil(static_cast<double>(count_) * percent / 100)), 1,
      std::max<std::uint64_t>(count_, 1));
  std::uint64_t seen = 0;
  for (std::size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    seen += buckets_[bucket];
    if (seen >= wanted) return std::min(end_of(bucket), max_);
  }
  return max_;
}

}  // namespace spillway::bench
