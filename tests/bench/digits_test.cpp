#include "bench/digits.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>

namespace spillway::bench {
namespace {

TEST(DigitsTest, AgreesWithOrdinaryFormatting) {
  std::string text(kDigits, ' ');
  for (std::uint64_t group = 0; group < 10'000; ++group) {
    for (const std::uint64_t number : {group, group * 100, group * 1'000'100 + 99}) {
      put_digits(text.data(), number);
      ASSERT_EQ(text, fmt::format("{:010}", number));
    }
  }
}

}  // namespace
}  // namespace spillway::bench
