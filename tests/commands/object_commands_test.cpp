#include <string>

#include "conversation.h"

namespace spillway {
namespace {

class ObjectTest : public CommandTest {};
SPILLWAY_TEST_IN_EVERY_MODE(ObjectTest);

using testing::StartsWith;

TEST_P(ObjectTest, MissingKeyIsNull) {
  EXPECT_EQ(run("OBJECT ENCODING a"), Reply::null());
  EXPECT_EQ(run("OBJECT FREQ a"), Reply::null());
  EXPECT_EQ(run("OBJECT IDLETIME a"), Reply::null());
  EXPECT_EQ(run("OBJECT REFCOUNT a"), Reply::null());
}

TEST_P(ObjectTest, EncodingFollowsTheValueAndItsEdits) {
  run("SET a 12");
  EXPECT_EQ(run("OBJECT ENCODING a"), Reply::bulk("int"));
  EXPECT_EQ(run("OBJECT REFCOUNT a"), Reply::integer(1));
  run("APPEND a 3");
  EXPECT_EQ(run("OBJECT ENCODING a"), Reply::bulk("raw"));
  run("INCR a");
  EXPECT_EQ(run("OBJECT ENCODING a"), Reply::bulk("int"));
  run_words({"SET", "a", std::string(40, 'x')});
  EXPECT_EQ(run("OBJECT ENCODING a"), Reply::bulk("embstr"));
  run_words({"SET", "a", std::string(41, 'x')});
  EXPECT_EQ(run("OBJECT ENCODING a"), Reply::bulk("raw"));
}

TEST_P(ObjectTest, PolicyDecidesWhichUsageIsShown) {
  run("SET a 1");
  EXPECT_EQ(run("OBJECT IDLETIME a"), Reply::integer(0));
  EXPECT_THAT(run("OBJECT FREQ a").text, StartsWith("ERR An LFU maxmemory policy is not selected"));
  run("CONFIG SET maxmemory-policy allkeys-lfu");
  EXPECT_GT(run("OBJECT FREQ a").number(), 0);
  EXPECT_THAT(run("OBJECT IDLETIME a").text, StartsWith("ERR An LFU maxmemory policy is selected"));
}

TEST_P(ObjectTest, HelpListsTheSubcommands) {
  EXPECT_THAT(run("OBJECT HELP").texts(), testing::IsSupersetOf({"ENCODING <key>", "HELP"}));
}

}  // namespace
}  // namespace spillway
