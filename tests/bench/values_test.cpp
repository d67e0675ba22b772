#include "bench/values.h"

#include <gtest/gtest.h>

#include <set>
#include <string>

namespace spillway::bench {
namespace {

std::string value_of(std::uint64_t key, std::size_t bytes) {
  std::string value(bytes, '\0');
  Values(bytes).put(value.data(), key);
  return value;
}

TEST(ValuesTest, ValueBelongsOnlyToItsKeyAndOnlyWhenIntact) {
  for (const std::size_t bytes : {1U, 9U, 10U, 11U, 64U, 200U, 1'000'000U}) {
    SCOPED_TRACE(bytes);
    const Values values(bytes);
    std::string value = value_of(12345, bytes);
    EXPECT_TRUE(values.belongs_to(value, 12345));
    EXPECT_FALSE(values.belongs_to(value, 12346));
    EXPECT_FALSE(values.belongs_to(value + 'x', 12345));
    EXPECT_FALSE(values.belongs_to(value.substr(0, bytes - 1), 12345));
    value.back() = '\n';
    EXPECT_FALSE(values.belongs_to(value, 12345));
  }
}

TEST(ValuesTest, AboutHalfOfTheTextRepeatsWhatCameBefore) {
  for (const std::size_t bytes : {64U, 200U, 4096U}) {
    std::string block;
    for (std::uint64_t key = 0; block.size() < 4096; ++key) block += value_of(key * 7919, bytes);
    std::set<std::string> distinct;
    for (std::size_t at = 0; at < block.size(); ++at) distinct.insert(block.substr(at, 4));
    EXPECT_NEAR(static_cast<double>(distinct.size()) / static_cast<double>(block.size()), 0.55, 0.1)
        << bytes;
  }
}

}  // namespace
}  // namespace spillway::bench
