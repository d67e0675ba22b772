#include "spillway/histogram.h"

#include <cmath>
#include <functional>
#include <numeric>
#include <span>

namespace spillway {

std::chrono::nanoseconds Histogram::end_of(std::size_t bucket) {
  const std::uint64_t shift = std::max<std::uint64_t>(bucket / kBucketsPerDoubling, 1) - 1;
  return std::chrono::nanoseconds(((bucket - shift * kBucketsPerDoubling + 1) << shift) - 1);
}

std::chrono::nanoseconds Histogram::bucket_end(std::chrono::nanoseconds latency) {
  return end_of(bucket_of(latency));
}

void Histogram::reach(std::size_t bucket) {
  const std::size_t size = (bucket / kBucketsPerDoubling + 1) * kBucketsPerDoubling;
  buckets_.reserve(size);
  buckets_.resize(size);
}

void Histogram::merge(const Histogram& other) {
  buckets_.resize(std::max(buckets_.size(), other.buckets_.size()));
  std::ranges::transform(buckets_, other.buckets_, buckets_.begin(), std::plus());
  count_ += other.count_;
  max_ = std::max(max_, other.max_);
}

std::uint64_t Histogram::count_through(std::chrono::nanoseconds latency) const {
  const auto counted = std::span(buckets_).first(std::min(bucket_of(latency) + 1, buckets_.size()));
  return std::reduce(counted.begin(), counted.end());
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

}  // namespace spillway
