#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../conversation.h"
#include "spillway/fast_random.h"

namespace spillway {
namespace {

using Words = std::vector<std::string>;

// Error rates, and what holds for values of many pages.
class FilterPromiseTest : public testing::Test {
 protected:
  static Words numbered(const std::string& prefix, std::size_t count) {
    Words items;
    for (std::size_t index = 0; index < count; ++index) {
      items.push_back(prefix + std::to_string(index));
    }
    return items;
  }

  // Items of which the nth is about 1/n as frequent as the first.
  static Words skewed(std::size_t count, std::uint64_t seed) {
    FastRandom random(seed);
    Words items(count);
    for (std::string& item : items) {
      const std::uint64_t least = std::uint64_t{1} << random.below(12);
      item = std::to_string(least + random.below(least));
    }
    return items;
  }

  Reply run(const char* start, const Words& items) {
    Words words = words_of(start);
    words.insert(words.end(), items.begin(), items.end());
    return harness.run_words(words);
  }

  double share_of_ones(const char* start, const Words& items) {
    const auto ones = std::ranges::count(run(start, items).elements, Reply::integer(1));
    return static_cast<double>(ones) / static_cast<double>(items.size());
  }

  EngineHarness harness;
};

TEST_F(FilterPromiseTest, BloomFilterKeepsItsErrorRateAsItGrows) {
  const Words members = numbered("in", 15'000);
  harness.run("BF.RESERVE grown 0.01 2000");
  run("BF.MADD grown", members);
  run("BF.INSERT fixed ERROR 0.02 CAPACITY 15000 NONSCALING ITEMS", members);
  EXPECT_EQ(share_of_ones("BF.MEXISTS grown", members), 1);
  EXPECT_EQ(share_of_ones("BF.MEXISTS fixed", members), 1);
  const Words strangers = numbered("out", 20'000);
  EXPECT_LE(share_of_ones("BF.MEXISTS grown", strangers), 0.01);
  // This one is exactly at its rate, so the sample gets three standard deviations.
  EXPECT_NEAR(share_of_ones("BF.MEXISTS fixed", strangers), 0.02, 0.003);
}

TEST_F(FilterPromiseTest, CuckooFilterKeepsItsErrorRateAndItsMembers) {
  const Words members = numbered("in", 11'000);
  harness.run("CF.RESERVE held 12288 BUCKETSIZE 3 MAXITERATIONS 500 EXPANSION 0");
  EXPECT_EQ(share_of_ones("CF.INSERT held ITEMS", members), 1);
  EXPECT_EQ(share_of_ones("CF.MEXISTS held", members), 1);
  EXPECT_LE(share_of_ones("CF.MEXISTS held", numbered("out", 20'000)), 2 * 3 / 255.0);
}

TEST_F(FilterPromiseTest, SketchNeverCountsTooFewAndRarelyTooMany) {
  constexpr std::size_t kItems = 5000;
  const Words items = numbered("item", kItems);
  Words increments;
  for (std::size_t index = 0; index < kItems; ++index) {
    increments.insert(increments.end(), {items[index], std::to_string(kItems / (index + 1))});
  }
  harness.run("CMS.INITBYPROB counts 0.001 0.01");
  run("CMS.INCRBY counts", increments);
  const std::int64_t total = harness.run("CMS.INFO counts").elements.back().number();
  const Reply estimates = run("CMS.QUERY counts", items);
  std::size_t too_high = 0;
  for (std::size_t index = 0; index < kItems; ++index) {
    const std::int64_t excess =
        estimates.elements[index].number() - static_cast<std::int64_t>(kItems / (index + 1));
    ASSERT_GE(excess, 0);
    if (excess > total / 1000) ++too_high;
  }
  EXPECT_LE(too_high, kItems / 100);
}

TEST_F(FilterPromiseTest, TopKFindsTheMostFrequent) {
  harness.run("TOPK.RESERVE top 15 200 4 0.9");
  run("TOPK.ADD top", skewed(15'000, 1));
  Words expected = numbered("", 16);
  expected.erase(expected.begin());
  EXPECT_THAT(harness.run("TOPK.LIST top").texts(), testing::UnorderedElementsAreArray(expected));
}

TEST_F(FilterPromiseTest, ReplayAndRestoredCopiesTakeTheSameChances) {
  harness.run("TOPK.RESERVE top 700 100 3 0.9");
  run("TOPK.ADD top", skewed(3000, 2));
  run("RESTORE copy 0", {harness.run("DUMP top").text});
  EXPECT_EQ(run("TOPK.ADD copy", skewed(1000, 3)), run("TOPK.ADD top", skewed(1000, 3)));
  const Reply dump = harness.run("DUMP top");
  harness.crash();
  harness.start();
  EXPECT_TRUE(harness.run("DUMP top") == dump);
  EXPECT_TRUE(harness.run("DUMP copy") == dump);
}

TEST_F(FilterPromiseTest, HugeValuesTakeOnlyWhatIsWritten) {
  harness.run("BF.INSERT seen CAPACITY 1073741824 ERROR 1e-9 ITEMS a");
  harness.run("CF.INSERT held CAPACITY 1073741824 ITEMS a");
  harness.run("CMS.INITBYDIM counts 4294967296 4");
  harness.run("CMS.INCRBY counts a 2");
  harness.run("CMS.MERGE counts 2 counts counts");
  harness.run("TOPK.RESERVE top 1048576 1000000000 8 0.9");
  harness.run("TOPK.ADD top a");
  harness.run("DEBUG SPILL");
  EXPECT_EQ(harness.run("BF.MEXISTS seen a b"), integers({1, 0}));
  EXPECT_EQ(harness.run("CF.MEXISTS held a b"), integers({1, 0}));
  EXPECT_EQ(harness.run("CMS.QUERY counts a b"), integers({4, 0}));
  EXPECT_EQ(harness.run("TOPK.QUERY top a b"), integers({1, 0}));
  for (const char* key : {"seen", "held", "counts", "top"}) {
    EXPECT_LT(run("MEMORY USAGE", {key}).number(), 64'000) << key;
  }
}

}  // namespace
}  // namespace spillway
