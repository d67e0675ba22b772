#include <absl/strings/str_join.h>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "commands/server/usage.h"
#include "conversation.h"
#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

class IntrospectionTest : public CommandTest {};
SPILLWAY_TEST_IN_EVERY_MODE(IntrospectionTest);

// A reply on one line, with its aggregates in brackets.
std::string outline(const Reply& reply) {
  if (reply.is_null) return "null";
  if (!reply.text.empty()) return reply.text;
  std::vector<std::string> parts(reply.elements.size());
  std::ranges::transform(reply.elements, parts.begin(), outline);
  return "[" + absl::StrJoin(parts, " ") + "]";
}

TEST_P(IntrospectionTest, InfoDescribesFlagsCategoriesTipsAndKeys) {
  EXPECT_EQ(outline(run("COMMAND INFO DEL none")),
            "[[del -2 [write] 1 -1 1 [@keyspace @write @slow] "
            "[request_policy:multi_shard response_policy:agg_sum] "
            "[[flags [RM delete] begin_search [type index spec [index 1]] "
            "find_keys [type range spec [lastkey -1 keystep 1 limit 0]]]] []] null]");
}

TEST_P(IntrospectionTest, CountedKeysAreMovable) {
  EXPECT_EQ(outline(run("COMMAND INFO msetex")),
            "[[msetex -4 [write denyoom movablekeys] 0 0 0 [@write @string @slow] "
            "[request_policy:multi_shard response_policy:all_succeeded] "
            "[[flags [OW update] begin_search [type index spec [index 1]] "
            "find_keys [type keynum spec [keynumidx 0 firstkey 1 keystep 2]]]] []]]");
}

TEST_P(IntrospectionTest, AdjacentKeysMakeOneRange) {
  EXPECT_THAT(outline(run("COMMAND INFO rename")),
              testing::StartsWith("[[rename 3 [write] 1 2 1 "));
}

TEST_P(IntrospectionTest, EveryListingCoversEveryCommand) {
  const auto count = static_cast<std::size_t>(run("COMMAND COUNT").number());
  EXPECT_EQ(run("COMMAND").elements.size(), count);
  EXPECT_EQ(run("COMMAND DOCS").elements.size(), 2 * count);
  EXPECT_EQ(run("COMMAND LIST").elements.size(), all_commands().size());
}

TEST_P(IntrospectionTest, DocsSkipUnknownNames) {
  EXPECT_EQ(outline(run("COMMAND DOCS none get")),
            "[get [summary Reads a string. since 1.0.0 group string "
            "arguments [[name key type key display_text key key_spec_index 0]]]]");
  EXPECT_THAT(outline(run("COMMAND DOCS object")),
              testing::HasSubstr("subcommands [object|encoding [summary "));
}

// In the notation of redis-cli's hints, with a word in quotes unless it is a token.
std::string hint(const std::vector<Parameter>& parameters, const char* separator = " ") {
  return absl::StrJoin(parameters, separator, [](std::string* out, const Parameter& each) {
    std::string text = each.name;
    if (each.kind == Parameter::Kind::kWord) text = "'" + each.token + "'";
    if (!each.parts.empty()) {
      text = "(" + hint(each.parts, each.kind == Parameter::Kind::kChoice ? "|" : " ") + ")";
    }
    if (each.kind != Parameter::Kind::kWord && !each.token.empty()) text = each.token + " " + text;
    if (each.repeats) text += each.token_repeats ? "**" : "*";
    *out += each.optional ? "[" + text + "]" : text;
  });
}

TEST(UsageTest, EachNotationIsRead) {
  const std::pair<std::string_view, std::string_view> kUsages[] = {
      {"<key> <id>|$ [MKSTREAM]", "key (id|'$') ['MKSTREAM']"},
      {"[NX | EX <seconds>] <ON|OFF>", "[('NX'|EX seconds)] ('ON'|'OFF')"},
      {"<LIB-NAME <name>|LIB-VER <version>>", "(LIB-NAME name|LIB-VER version)"},
      {"<key> <a> <b> [<a> <b> ...] [LIMIT <a> <b>]", "key (a b)* [(LIMIT a b)]"},
      {"[ID <id> [<id> ...]] [PREFIX <prefix> ...]", "[ID id*] [PREFIX prefix**]"},
      {"[TYPE <A|B>] <rule> ...", "[TYPE ('A'|'B')] rule*"}};
  for (const auto& [usage, expected] : kUsages) EXPECT_EQ(hint(parse_usage(usage)), expected);
}

int fewest_words(const Parameter& parameter) {
  EXPECT_THAT(parameter.token, testing::Not(testing::ContainsRegex("[a-z]"))) << "is no <value>";
  std::vector<int> parts(parameter.parts.size());
  std::ranges::transform(parameter.parts, parts.begin(), fewest_words);
  if (parameter.optional) return 0;
  const int token = parameter.token.empty() ? 0 : 1;
  if (parameter.kind == Parameter::Kind::kChoice) return token + std::ranges::min(parts);
  const int value = parameter.kind == Parameter::Kind::kValue ? 1 : 0;
  return std::reduce(parts.begin(), parts.end(), token + value);
}

TEST(UsageTest, EveryRowWithArgumentsHasOneThatAgreesWithItsArity) {
  for (const CommandSpec* row : all_commands()) {
    if (!command_named(row->name)->subcommands.empty()) continue;
    const int name_words = row->name == row->last_name() ? 1 : 2;
    // QUIT ignores what follows it.
    if (row->name != "quit") {
      EXPECT_EQ(row->usage.empty(), row->arity == name_words) << row->name;
    }
    const Parameter whole = {.kind = Parameter::Kind::kBlock, .parts = parse_usage(row->usage)};
    EXPECT_TRUE(row->accepts(static_cast<std::size_t>(name_words + fewest_words(whole))))
        << row->name << " " << hint(whole.parts);
  }
}

// What clients and proxies act on. Subcommands are compared apart, and notes are for people.
std::string facts_of(Reply info) {
  if (info.is_null) return "unknown";
  info.elements.pop_back();
  // A flag for clusters.
  std::erase(info.elements.at(2).elements, Reply::status("asking"));
  // We call the keys after its KEYS unknown, where Redis calls its rule for them incomplete.
  if (info.elements.front().text == "migrate") info.elements.back().elements.pop_back();
  for (Reply& keys : info.elements.back().elements) {
    if (keys.elements.front().text != "notes") continue;
    keys.elements.erase(keys.elements.begin(), keys.elements.begin() + 2);
  }
  return outline(info);
}

TEST(CommandCatalogueTest, EveryRowIsDescribedAsRedisDescribesIt) {
  const std::optional<std::string> program = peer_server("redis");
  if (!program) GTEST_SKIP() << "SPILLWAY_PEERS is not set";
  const TempDirectory directory;
  const ServerProcess redis(redis_command(directory.path(), "", *program));
  SocketClient theirs(redis.port());
  EngineHarness ours;
  for (const CommandSpec* row : all_commands()) {
    if (row->has(Flag::kModule) || row->name == "pinfiles") continue;
    const std::vector<std::string> request = {"COMMAND", "INFO", std::string(row->name)};
    EXPECT_EQ(facts_of(ours.run_words(request).elements.at(0)),
              facts_of(theirs.run_words(request).elements.at(0)));
  }
}

TEST_P(IntrospectionTest, ShardChannelsAreNoKeys) {
  EXPECT_THAT(outline(run("COMMAND INFO spublish")), testing::HasSubstr("[flags [not_key] "));
  EXPECT_EQ(run("COMMAND GETKEYS SPUBLISH a b"),
            Reply::error("ERR The command has no key arguments"));
}

TEST_P(IntrospectionTest, ListFilters) {
  EXPECT_EQ(run("COMMAND LIST FILTERBY PATTERN OBJECT|F*"), Reply::bulks({"object|freq"}));
  EXPECT_EQ(run("COMMAND LIST FILTERBY MODULE none"), Reply::array({}));
  EXPECT_EQ(run("COMMAND LIST FILTERBY COLOUR red"), kSyntaxError);
  const std::vector<std::string> dangerous = run("COMMAND LIST FILTERBY ACLCAT dangerous").texts();
  EXPECT_THAT(dangerous, testing::IsSupersetOf({"keys", "shutdown"}));
  EXPECT_THAT(dangerous, testing::Not(testing::Contains("get")));
}

TEST_P(IntrospectionTest, KeyFlagsFollowTheOptions) {
  EXPECT_EQ(outline(run("COMMAND GETKEYSANDFLAGS SET a 1")), "[[a [OW update]]]");
  EXPECT_EQ(outline(run("COMMAND GETKEYSANDFLAGS SET a 1 IFEQ 0")), "[[a [RW update]]]");
  EXPECT_EQ(outline(run("COMMAND GETKEYSANDFLAGS SET a 1 GET")), "[[a [RW access update]]]");
  EXPECT_EQ(outline(run("COMMAND GETKEYSANDFLAGS DELEX a")), "[[a [RM delete]]]");
  EXPECT_EQ(outline(run("COMMAND GETKEYSANDFLAGS COPY a b")), "[[a [RO access]] [b [OW update]]]");
}

TEST_P(IntrospectionTest, GetkeysSaysWhyThereAreNone) {
  EXPECT_EQ(run("COMMAND GETKEYS MSET a 1 b 2"), Reply::bulks({"a", "b"}));
  EXPECT_EQ(run("COMMAND GETKEYS NONE a"), Reply::error("ERR Invalid command specified"));
  EXPECT_EQ(run("COMMAND GETKEYS ECHO"), Reply::error("ERR The command has no key arguments"));
  EXPECT_EQ(run("COMMAND GETKEYS GET a b"),
            Reply::error("ERR Invalid number of arguments specified for command"));
  for (const char* line : {"COMMAND GETKEYS MSETEX 2 a 1", "COMMAND GETKEYS ZINTERSTORE a 9 b"}) {
    EXPECT_EQ(run(line), Reply::error("ERR Invalid arguments specified for command"));
  }
}

}  // namespace
}  // namespace spillway
