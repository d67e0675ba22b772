#include "commands/numbers.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace spillway {
namespace {

using namespace std::string_view_literals;

TEST(NumbersTest, RangeIncludesBothEnds) {
  EXPECT_EQ(to_integer("1", {1, 3}), 1);
  EXPECT_EQ(to_integer("3", {1, 3}), 3);
  EXPECT_THROW(to_integer("0", {1, 3}), CommandError);
  EXPECT_THROW(to_integer("4", {1, 3}), CommandError);
}

TEST(NumbersTest, LongDoubleTakesTheFormsThatRedisDoes) {
  EXPECT_EQ(to_long_double("+1.5e2"), 150);
  EXPECT_EQ(to_long_double(".5"), 0.5L);
  EXPECT_EQ(to_long_double("0x10"), 16);
  EXPECT_TRUE(std::isinf(to_long_double("-inf")));
}

TEST(NumbersTest, LongDoubleRefusesPaddingNanAndWhatItCannotHold) {
  for (const auto text : {""sv, " 1"sv, "1 "sv, "1\0"sv, "nan"sv, "1e5000"sv, "1e-5000"sv}) {
    EXPECT_THROW(to_long_double(text), CommandError) << text;
  }
  EXPECT_THROW(to_long_double(std::string(6000, '0')), CommandError);
}

TEST(NumbersTest, LongDoublePrintsWithoutExponentOrTrailingZeros) {
  EXPECT_EQ(to_decimal(100.0L), "100");
  EXPECT_EQ(to_decimal(0.1L + 0.2L), "0.3");
  EXPECT_EQ(to_decimal(1e20L), "100000000000000000000");
  EXPECT_EQ(to_decimal(-1e-30L), "0");
}

TEST(NumbersTest, LargestLongDoubleReadsBack) {
  constexpr long double kLowest = std::numeric_limits<long double>::lowest();
  EXPECT_EQ(to_long_double(to_decimal(kLowest)), kLowest);
}

TEST(NumbersTest, LongestIntegersPrintInFull) {
  EXPECT_EQ(std::string_view(to_decimal(std::numeric_limits<std::int64_t>::min())),
            "-9223372036854775808");
  EXPECT_EQ(std::string_view(to_decimal(std::numeric_limits<std::uint64_t>::max())),
            "18446744073709551615");
}

TEST(NumbersTest, CursorIsAnyUnsignedNumber) {
  EXPECT_EQ(to_cursor("007"), 7U);
  EXPECT_EQ(to_cursor("18446744073709551615"), std::numeric_limits<std::uint64_t>::max());
  for (const char* text : {"", "-1", "1x", "18446744073709551616"}) {
    EXPECT_THROW(to_cursor(text), CommandError) << text;
  }
}

}  // namespace
}  // namespace spillway
