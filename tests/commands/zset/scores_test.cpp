#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "commands/zset/doubles.h"
#include "values/member_index.h"
#include "values/zset/score_code.h"

namespace spillway {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::string code_of(double score) { return std::string(score_code::encode(score)); }

// Distinct, in rising order, and of every size.
std::vector<double> many_scores() {
  std::mt19937_64 random(1);
  std::vector<double> scores = {0, kInfinity, -kInfinity};
  const auto add = [&](double score) {
    if (!std::isnan(score)) scores.insert(scores.end(), {score, -score});
  };
  for (int exponent = -1074; exponent < 1024; ++exponent) {
    const double power = std::ldexp(1, exponent);
    for (const double score : {power, power - 1, power + 0.5, std::nextafter(power, 0)}) add(score);
  }
  for (int round = 0; round < 5000; ++round) {
    add(std::bit_cast<double>(random()));
    add(std::ldexp(static_cast<double>(random()), -(round % 70)));
  }
  std::ranges::sort(scores);
  scores.erase(std::unique(scores.begin(), scores.end()), scores.end());
  return scores;
}

TEST(ScoreCodeTest, CodesSortAsScoresDoWhateverFollowsThem) {
  std::string previous(1, member_index::kOtherIndex);
  for (const double score : many_scores()) {
    const std::string code = code_of(score);
    ASSERT_LT(previous, code) << score;
    previous = code + std::string(9, '\xff');
    ASSERT_EQ(score_code::decode(previous), score);
    ASSERT_EQ(score_code::Reader(previous).size(), code.size()) << score;
  }
}

TEST(ScoreCodeTest, StoredFormsStayAsTheyAre) {
  EXPECT_EQ(code_of(0), "\xc0");
  EXPECT_EQ(code_of(-0.0), "\xc0");
  EXPECT_EQ(code_of(127), "\xc2\xfe");
  EXPECT_EQ(code_of(-129), "\xbd\xfe\xfd");
  EXPECT_EQ(code_of(100.1), "\xc2\xc9\x06\x66\x66\x66\x66\x66");
  EXPECT_EQ(code_of(0.1), "\xc1\x3f\xb9\x99\x99\x99\x99\x99\x9a");
  EXPECT_EQ(code_of(-kInfinity), "\xb7\x80\x0f\xff\xff\xff\xff\xff\xff");
}

TEST(DoublesTest, WhatIsPrintedReadsBack) {
  for (const double score : many_scores()) ASSERT_EQ(parse_double(DoubleText(score)), score);
}

TEST(DoublesTest, DigitsAndNotationAreThoseOfRedis) {
  const std::pair<double, std::string_view> cases[] = {
      {0.1, "0.1"},
      {-0.0, "-0"},
      {-kInfinity, "-inf"},
      {1.2e-7, "1.2e-7"},
      {123456.1234567, "1.234561234567e+5"},
      {0x1p62, "4611686018427387904"},
      {0x1p63, "9223372036854776000"},
      {1e22, "1e+22"},
      {1e23, "99999999999999990000000"},
  };
  for (const auto& [number, text] : cases) EXPECT_EQ(std::string_view(DoubleText(number)), text);
}

TEST(DoublesTest, BoundsAreReadMoreLaxlyThanScores) {
  EXPECT_EQ(parse_double("+0x10"), 16);
  const std::pair<std::string_view, double> lax[] = {
      {"", 0}, {" 1", 1}, {"1e400", kInfinity}, {"1e-400", 0}};
  for (const auto& [text, number] : lax) {
    EXPECT_EQ(parse_double(text), std::nullopt) << text;
    EXPECT_EQ(parse_double_bound(text), number) << text;
  }
  for (const char* text : {"nan", "1 ", "1e", "+-1"}) {
    EXPECT_EQ(parse_double(text), std::nullopt) << text;
    EXPECT_EQ(parse_double_bound(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace spillway
