#include "spillway/glob.h"

#include <gtest/gtest.h>

#include <string>
#include <string_view>

namespace spillway {
namespace {

using namespace std::string_view_literals;

struct Case {
  std::string_view pattern;
  std::string_view text;
  bool matches;
};

// The answers are those of KEYS in Redis 8.8.
constexpr Case kCases[] = {
    {"h?llo", "hello", true},
    {"h?llo", "hllo", false},
    {"h*llo", "hllo", true},
    {"h*llo", "hellollo", true},
    {"h*llo", "hellol", false},
    {"a**", "a", true},
    {"a*?", "a", false},
    {"*ab*ac", "aabaaac", true},
    {"hello", "Hello", false},
    {"a?c*"sv, "a\0c\0"sv, true},
    {"", "", true},
    {"", "a", false},
    {"**", "", false},
    {R"(a\*)", "a*", true},
    {R"(a\*)", "ab", false},
    {R"(a\*)", "a", false},
    {R"(a\)", R"(a\)", true},
    {"[ae]", "e", true},
    {"[^e]", "e", false},
    {"[^e]", "a", true},
    {"[!e]", "a", false},
    {"[a-c]", "b", true},
    {"[c-a]", "b", true},
    {"[a-c]", "-", false},
    {"[-a]", "-", true},
    {"[a-]", "-", false},
    {"[a-]", "_", true},
    {"[a-", "-", true},
    {"[]", "]", false},
    {"[]a]", "a", false},
    {"[^]", "a", true},
    {"[^", "a", true},
    {"[", "[", false},
    {"[ab", "b", true},
    {"[*]", "a", false},
    {R"([\]])", "]", true},
    {R"([\a-c])", "b", false},
    {R"([\)", R"(\)", true},
    {"[a-\xff]", "z", false},
    {"[a-\xff]", "A", true},
};

TEST(GlobTest, MatchesWhatRedisMatches) {
  for (const auto& [pattern, text, matches] : kCases) {
    EXPECT_EQ(glob_matches(pattern, text), matches) << pattern << " against " << text;
  }
}

TEST(GlobTest, IgnoresCaseExceptForEscapedMembersOfAClass) {
  EXPECT_TRUE(glob_matches(R"(MAX[L-N][E]\M*)", "maxmemory", true));
  EXPECT_FALSE(glob_matches("[^A]", "a", true));
  EXPECT_FALSE(glob_matches(R"([\A])", "a", true));
}

TEST(GlobTest, ManyStarsNeitherExplodeNorOverflowTheStack) {
  std::string pattern;
  for (int star = 0; star < 100'000; ++star) pattern += "*a";
  const std::string text(200'000, 'a');
  EXPECT_TRUE(glob_matches(pattern, text));
  EXPECT_FALSE(glob_matches(pattern + "b", text));
}

}  // namespace
}  // namespace spillway
