#pragma once

#include <cstdint>

namespace spillway::bench {

// Ranks from 0, each drawn in proportion to 1 / (rank + 1)^0.99. This is the approximation that
// YCSB uses, from Gray et al., "Quickly Generating Billion-Record Synthetic Databases": exact for
// the first two ranks and a continuous curve for the rest.
class Zipfian {
 public:
  static constexpr double kTheta = 0.99;

  explicit Zipfian(std::uint64_t ranks);

  // The rank at a uniformly drawn `fraction` in [0, 1).
  std::uint64_t rank(double fraction) const {
    if (fraction < share_of_two_) return fraction < share_of_one_ ? 0 : 1;
    // The curve's exponent, 1 / (1 - theta), is 100, which takes eight products and no pow().
    const double base = 1 - eta_ * (1 - fraction);
    const double power_4 = square(square(base));
    const double power_32 = square(square(square(power_4)));
    return static_cast<std::uint64_t>(ranks_ * square(power_32) * power_32 * power_4);
  }

 private:
  static double square(double number) { return number * number; }

  double ranks_;
  double share_of_one_;
  double share_of_two_;
  double eta_;
};

}  // namespace spillway::bench
