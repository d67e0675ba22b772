#include "bench/key_chooser.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>
#include <vector>

namespace spillway::bench {
namespace {

using testing::DoubleNear;
using testing::Each;

// YCSB's total of the weights of its 10^10 ranks.
constexpr double kYcsbTotalWeight = 26.46902820178302;

std::vector<double> shares_of_keys(const KeyOptions& options) {
  constexpr int kDraws = 1'000'000;
  KeyChooser chooser(options, {});
  Random random(1);
  std::vector<double> shares(options.keys);
  for (int draw = 0; draw < kDraws; ++draw) shares.at(chooser.next_key(random)) += 1.0 / kDraws;
  return shares;
}

TEST(KeyChooserTest, UniformGivesEachKeyItsShare) {
  EXPECT_THAT(shares_of_keys({.keys = 100}), Each(DoubleNear(0.01, 0.0005)));
}

TEST(KeyChooserTest, ZipfianHasYcsbsSkewAndScattersTheHotKeys) {
  std::vector<double> shares =
      shares_of_keys({.distribution = Distribution::kZipfian, .keys = 100'000});
  EXPECT_LT(*std::max_element(shares.begin(), shares.begin() + 10), 0.001);
  std::sort(shares.rbegin(), shares.rend());
  EXPECT_NEAR(shares[0], 1 / kYcsbTotalWeight, 0.001);
  EXPECT_NEAR(shares[1], std::pow(2, -0.99) / kYcsbTotalWeight, 0.001);
}

TEST(KeyChooserTest, SequentialThreadsTogetherVisitEachFieldOnce) {
  const KeyOptions options{.distribution = Distribution::kSequential, .keys = 10, .fields = 4};
  std::set<std::pair<std::uint64_t, std::uint64_t>> visited;
  std::uint64_t draws = 0;
  Random random(1);
  for (Lane lane{.count = 3}; lane.index < lane.count; ++lane.index) {
    KeyChooser chooser(options, lane);
    for (std::uint64_t left = lane.share_of(40); left > 0; --left, ++draws) {
      const std::uint64_t key = chooser.next_key(random);
      visited.emplace(key, chooser.field(random));
    }
  }
  EXPECT_EQ(draws, 40);
  EXPECT_EQ(visited.size(), 40);
  EXPECT_THAT(*visited.rbegin(), testing::Pair(9, 3));
}

TEST(ZipfianTest, FirstRankEndsWhereYcsbsDoes) {
  const Zipfian zipfian(10'000'000'000);
  EXPECT_EQ(zipfian.rank(0.999999 / kYcsbTotalWeight), 0);
  EXPECT_EQ(zipfian.rank(1.000001 / kYcsbTotalWeight), 1);
}

TEST(ZipfianTest, FollowsTheExactDistribution) {
  constexpr std::uint64_t kRanks = 100'000;
  std::vector<double> weight_up_to;
  double total = 0;
  for (std::uint64_t rank = 1; rank <= kRanks; ++rank) {
    weight_up_to.push_back(total += std::pow(static_cast<double>(rank), -0.99));
  }
  const Zipfian zipfian(kRanks);
  for (int percent = 30; percent < 100; ++percent) {
    const double fraction = percent / 100.0;
    EXPECT_NEAR(weight_up_to.at(zipfian.rank(fraction)) / total, fraction, 0.015);
  }
}

}  // namespace
}  // namespace spillway::bench
