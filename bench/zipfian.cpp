#include "bench/zipfian.h"

#include <algorithm>
#include <cmath>

namespace spillway::bench {
namespace {

constexpr double kRise = 1 - Zipfian::kTheta;

// The sum of the first `ranks` weights. Past the first thousand, an integral gives nine digits.
double total_weight(std::uint64_t ranks) {
  const std::uint64_t summed = std::min<std::uint64_t>(ranks, 1000);
  double total = 0;
  for (std::uint64_t rank = 1; rank <= summed; ++rank) {
    total += std::pow(static_cast<double>(rank), -Zipfian::kTheta);
  }
  const auto integral = [](std::uint64_t end) {
    return std::pow(static_cast<double>(end) + 0.5, kRise) / kRise;
  };
  return total + (integral(ranks) - integral(summed));
}

}  // namespace

Zipfian::Zipfian(std::uint64_t ranks)
    : ranks_(static_cast<double>(ranks)),
      share_of_one_(1 / total_weight(ranks)),
      share_of_two_(total_weight(2) / total_weight(ranks)),
      eta_(ranks > 2 ? (1 - std::pow(2 / ranks_, kRise)) / (1 - share_of_two_) : 0) {}

}  // namespace spillway::bench
