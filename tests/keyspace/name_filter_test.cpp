#include "keyspace/name_filter.h"

#include <gtest/gtest.h>

#include <string>

#include "spillway/byte_buffer.h"
#include "spillway/hash.h"

namespace spillway {
namespace {

std::uint64_t name(std::size_t number) { return hash_bytes(std::to_string(number), 1); }

void add(NameFilter& filter, std::size_t names) {
  for (std::size_t number = 0; number < names; ++number) filter.add(name(number));
}

std::size_t count_maybes(const NameFilter& filter, std::size_t first, std::size_t names) {
  std::size_t maybes = 0;
  for (std::size_t number = first; number < first + names; ++number) {
    maybes += filter.may_contain(name(number)) ? 1U : 0U;
  }
  return maybes;
}

TEST(NameFilterTest, TakesNoMemoryAndRulesOutEveryNameUntilOneIsAdded) {
  const NameFilter filter(64 * kKiB);
  EXPECT_EQ(filter.bytes(), 0U);
  EXPECT_EQ(count_maybes(filter, 0, 1000), 0U);
}

TEST(NameFilterTest, KnowsEachNameAndRulesOutNearlyAllOthers) {
  NameFilter filter(64 * kKiB);
  add(filter, 40'000);
  EXPECT_EQ(count_maybes(filter, 0, 40'000), 40'000U);
  EXPECT_LT(count_maybes(filter, 40'000, 40'000), 400U);
}

TEST(NameFilterTest, LosesNoNameWhenItsLimitChanges) {
  NameFilter filter(64 * kKiB);
  add(filter, 5000);
  for (const std::size_t limit : {kMiB, 40 * kKiB, 8 * kKiB, kMiB}) {
    filter.limit_bytes(limit);
    EXPECT_LE(filter.bytes(), limit);
    EXPECT_EQ(count_maybes(filter, 0, 5000), 5000U);
    EXPECT_LT(count_maybes(filter, 5000, 5000), 100U);
  }
}

TEST(NameFilterTest, WhenTooFullFreesItsMemoryAndRulesNothingOutUntilCleared) {
  NameFilter filter(kKiB);
  add(filter, 10'000);
  filter.limit_bytes(kMiB);
  add(filter, 1);
  EXPECT_EQ(filter.bytes(), 0U);
  EXPECT_EQ(count_maybes(filter, 0, 20'000), 20'000U);

  filter.clear();
  add(filter, 1);
  EXPECT_EQ(count_maybes(filter, 0, 20'000), 1U);
}

}  // namespace
}  // namespace spillway
