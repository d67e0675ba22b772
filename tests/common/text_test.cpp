#include "spillway/text.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace spillway {
namespace {

using Words = std::vector<std::string>;

TEST(TextTest, IntegersParseOverTheirWholeRange) {
  EXPECT_EQ(parse_integer("0"), 0);
  EXPECT_EQ(parse_integer("-10"), -10);
  EXPECT_EQ(parse_integer("9223372036854775807"), std::numeric_limits<std::int64_t>::max());
  EXPECT_EQ(parse_integer("-9223372036854775808"), std::numeric_limits<std::int64_t>::min());
}

TEST(TextTest, IntegersParseOnlyInTheFormThatTheyPrintIn) {
  for (const char* text : {"", "-", "-0", "00", "01", "-01", "+1", " 1", "1 ", "1.0", "0x1",
                           "9223372036854775808", "-9223372036854775809"}) {
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
  }
}

TEST(TextTest, OnlyAsciiLettersHaveACase) {
  EXPECT_TRUE(equals_ignoring_case("GetEx", "gETeX"));
  EXPECT_FALSE(equals_ignoring_case("get", "getex"));
  EXPECT_FALSE(equals_ignoring_case("[", "{"));
  EXPECT_EQ(to_lower("A[\xC9Z"), "a[\xC9z");
}

TEST(TextTest, WordsAreSplitAtBlanks) {
  EXPECT_EQ(split_words(" \t\r"), Words{});
  EXPECT_EQ(split_words(" set\tk  v\r"), (Words{"set", "k", "v"}));
  EXPECT_EQ(split_words("\va\vb"), Words{"a\vb"});
}

TEST(TextTest, QuotesFollowRedisRules) {
  EXPECT_EQ(split_words(R"("" '' a"b c")"), (Words{"", "", "ab c"}));
  EXPECT_EQ(split_words(R"("\n\r\t\b\a\"\\")"), Words{"\n\r\t\b\a\"\\"});
  EXPECT_EQ(split_words(R"("\x4g\x41\q\x-1")"), Words{"x4gAqx-1"});
  EXPECT_EQ(split_words(R"('a\'\n' b\n)"), (Words{R"(a'\n)", R"(b\n)"}));
}

TEST(TextTest, UnbalancedQuotesGiveNoWords) {
  for (const char* line : {R"("a)", "'a", R"("a"b)", "'a'b", R"("a\")", R"("a\)"}) {
    EXPECT_EQ(split_words(line), std::nullopt) << line;
  }
}

TEST(TextTest, EveryByteIsQuotedPrintablyAndReadsBack) {
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  const std::string word = quote(bytes);
  for (const char c : word) EXPECT_TRUE(c >= ' ' && c <= '~');
  EXPECT_EQ(split_words(word), Words{bytes});
}

}  // namespace
}  // namespace spillway
