#include "values/string/hll_registers.h"

#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "values/murmur.h"

namespace spillway::hll {
namespace {

// The bits of a hash that are left to count zeros in.
constexpr unsigned kPatternBits = 64 - kIndexBits;

constexpr std::uint64_t kHashSeed = 0xadc83b19;

// The paper's two series, summed until they no longer change. They correct for the share of
// registers that are still zero, and for the share that are not yet full.
double sigma(double share) {
  if (share == 1) return std::numeric_limits<double>::infinity();
  double sum = share;
  for (double weight = 1;; weight *= 2) {
    share *= share;
    const double next = sum + share * weight;
    if (next == sum) return sum;
    sum = next;
  }
}

double tau(double share) {
  if (share == 0 || share == 1) return 0;
  double sum = 1 - share;
  for (double weight = 0.5;; weight /= 2) {
    share = std::sqrt(share);
    const double next = sum - (1 - share) * (1 - share) * weight;
    if (next == sum) return sum / 3;
    sum = next;
  }
}

}  // namespace

Observation observe(std::string_view element) {
  const std::uint64_t hash = murmur64(element, kHashSeed);
  const int zeros = std::countr_zero(hash >> kIndexBits | std::uint64_t{1} << kPatternBits);
  return {hash % kRegisterCount, static_cast<std::uint8_t>(zeros + 1)};
}

Histogram histogram_of(const Registers& registers) {
  // Neighbours are often equal, and would wait for each other at one counter.
  constexpr std::size_t kLanes = 8;
  std::array<Histogram, kLanes> lanes{};
  for (std::size_t first = 0; first < kRegisterCount; first += kLanes) {
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < kLanes; ++lane) ++lanes[lane][registers[first + lane]];
  }
  Histogram total{};
  for (const Histogram& lane : lanes) {
    for (std::size_t value = 0; value < total.size(); ++value) total[value] += lane[value];
  }
  return total;
}

std::int64_t estimate(const Histogram& histogram) {
  constexpr double kCount = kRegisterCount;
  constexpr double kAlpha = std::numbers::log2e / 2;
  double sum = kCount * tau(1 - histogram[kPatternBits + 1] / kCount);
  for (unsigned value = kPatternBits; value > 0; --value) sum = (sum + histogram[value]) / 2;
  sum += kCount * sigma(histogram[0] / kCount);
  return std::llround(kAlpha * kCount * kCount / sum);
}

}  // namespace spillway::hll
