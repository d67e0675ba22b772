#include <absl/strings/str_join.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "conversation.h"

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
            "[get [summary Reads a string. since 1.0.0 group string]]");
  EXPECT_THAT(outline(run("COMMAND DOCS object")),
              testing::HasSubstr("subcommands [object|encoding [summary "));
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
  EXPECT_EQ(run("COMMAND GETKEYS MSETEX 2 a 1"),
            Reply::error("ERR Invalid arguments specified for command"));
}

}  // namespace
}  // namespace spillway
