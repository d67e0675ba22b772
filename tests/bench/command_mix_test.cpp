#include "bench/command_mix.h"

#include <gmock/gmock.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace spillway::bench {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;
using testing::ThrowsMessage;

class CommandMixTest : public testing::Test {
 protected:
  CommandMix mix_of(const std::vector<std::string>& descriptions) {
    return {descriptions, values_, fields_};
  }
  ReplyShape shape_of(const std::string& description) {
    return mix_of({description}).choose(random_).shape;
  }
  // Keys come in sequence from 7.
  std::string render(const std::string& description) {
    KeyChooser keys({.distribution = Distribution::kSequential}, {.index = 7});
    ByteBuffer out;
    mix_of({description}).choose(random_).request.append_to(out, keys, random_);
    return std::string(out.view());
  }
  void expect_refusal(const std::string& description, const std::string& reason) {
    EXPECT_THAT([&] { mix_of({description}); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(reason)));
  }

  Values values_{3};
  std::uint64_t fields_ = 100;
  Random random_{1};
};

TEST_F(CommandMixTest, EachValueBelongsToTheKeyBeforeIt) {
  EXPECT_EQ(render("MSET {key} {value} {key} {value}"),
            "*5\r\n$4\r\nMSET\r\n$14\r\nkey:0000000007\r\n$3\r\n007\r\n"
            "$14\r\nkey:0000000008\r\n$3\r\n008\r\n");
}

TEST_F(CommandMixTest, PlaceholdersMixWithQuotesAndBraces) {
  EXPECT_EQ(render("X '{{a} {id}/{field}'"),
            "*2\r\n$1\r\nX\r\n$25\r\n{a} 0000000007/0000000000\r\n");
}

TEST_F(CommandMixTest, NumberHasNoLeadingZero) {
  for (int round = 0; round < 100; ++round) {
    EXPECT_THAT(render("X {number}"), MatchesRegex(".*\n[1-9][0-9]{9}\r\n"));
  }
}

TEST_F(CommandMixTest, IndexIsBelowTheFieldCountWithNoLeadingZero) {
  for (const auto& [fields, pattern] : {std::pair<std::uint64_t, std::string>{1, "0"},
                                        {10, "[0-9]"},
                                        {11, "10"},
                                        {3000, "[12][0-9]{3}"}}) {
    fields_ = fields;
    for (int round = 0; round < 100; ++round) {
      EXPECT_THAT(render("X {index}"), MatchesRegex(".*\n" + pattern + "\r\n"));
    }
  }
}

TEST_F(CommandMixTest, ShortNameIsSpelledOut) {
  EXPECT_EQ(render("5:SET"), render("SET {key} {value}"));
}

TEST_F(CommandMixTest, ShapeIsStatedOrKnownOrAny) {
  EXPECT_EQ(shape_of("get"), ReplyShape::kValue);
  EXPECT_EQ(shape_of("90:GET {key}"), ReplyShape::kValue);
  EXPECT_EQ(shape_of("GET {key} -> string"), ReplyShape::kString);
  EXPECT_EQ(shape_of("GET counter:{id}"), ReplyShape::kAny);
}

TEST_F(CommandMixTest, CommandsAreChosenByWeight) {
  const CommandMix mix = mix_of({"9:get", "set"});
  int sets = 0;
  for (int draw = 0; draw < 100'000; ++draw) {
    if (mix.choose(random_).description == "set") ++sets;
  }
  EXPECT_NEAR(sets, 10'000, 400);
}

TEST_F(CommandMixTest, BadDescriptionIsRefusedWithItsCause) {
  expect_refusal("GET {kee}", "unknown placeholder");
  expect_refusal("0:get", "weight");
  expect_refusal("99999999999:get", "weight");
  expect_refusal("3:", "no command");
  expect_refusal("GET 'a", "unbalanced quotes");
  expect_refusal("get -> blob", "unknown reply shape");
}

}  // namespace
}  // namespace spillway::bench
