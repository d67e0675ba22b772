#include "commands/option_parser.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace spillway {
namespace {

enum class Side : std::uint8_t { kLeft, kAt };

constexpr Alternative<Side> kSides[] = {{"left", Side::kLeft}, {"at", Side::kAt, true}};

struct Options {
  bool verbose = false;
  std::optional<std::int64_t> count;
  std::optional<std::string_view> name;
  Choice<Side> side;
};

template <Repeats kRepeats = Repeats::kAllowed>
Options parse(const std::vector<std::string_view>& words) {
  Options options;
  parse_options<kRepeats>(Arguments(words), 0, [&](OptionParser& option) {
    return option.flag("verbose", options.verbose) || option.text("name", options.name) ||
           option.integer("count", options.count, {1, 9}) || option.choice(kSides, options.side);
  });
  return options;
}

TEST(OptionParserTest, TakesOptionsInAnyOrderAndCase) {
  const Options options = parse({"At", "end", "COUNT", "3", "verbose"});
  EXPECT_TRUE(options.verbose);
  EXPECT_EQ(options.count, 3);
  EXPECT_EQ(options.side.kind, Side::kAt);
  EXPECT_EQ(options.side.value, "end");
}

TEST(OptionParserTest, ValueIsNeverMistakenForAnOption) {
  const Options options = parse({"name", "verbose"});
  EXPECT_EQ(options.name, "verbose");
  EXPECT_FALSE(options.verbose);
}

TEST(OptionParserTest, RefusesUnknownUnfinishedAndConflictingOptions) {
  EXPECT_THROW(parse({"quiet"}), CommandError);
  EXPECT_THROW(parse({"at"}), CommandError);
  EXPECT_THROW(parse({"count", "10"}), CommandError);
  EXPECT_THROW(parse({"left", "at", "end"}), CommandError);
}

TEST(OptionParserTest, LastRepeatCounts) {
  EXPECT_EQ(parse({"count", "1", "count", "2"}).count, 2);
  EXPECT_EQ(parse({"at", "start", "at", "end"}).side.value, "end");
}

TEST(OptionParserTest, RepeatsCanBeRefused) {
  EXPECT_THROW(parse<Repeats::kRefused>({"verbose", "verbose"}), CommandError);
  EXPECT_THROW(parse<Repeats::kRefused>({"name", "a", "name", "a"}), CommandError);
  EXPECT_THROW(parse<Repeats::kRefused>({"count", "1", "count", "1"}), CommandError);
  EXPECT_THROW(parse<Repeats::kRefused>({"left", "left"}), CommandError);
}

}  // namespace
}  // namespace spillway
