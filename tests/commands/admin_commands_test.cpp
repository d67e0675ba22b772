#include <chrono>
#include <string>

#include "conversation.h"

namespace spillway {
namespace {

class AdminTest : public CommandTest {};
SPILLWAY_TEST_IN_EVERY_MODE(AdminTest);

using testing::HasSubstr;
using testing::Not;

TEST_P(AdminTest, TimeIsTheMachinesToTheMicrosecond) {
  using std::chrono::system_clock;
  const auto before = std::chrono::floor<std::chrono::microseconds>(system_clock::now());
  const Reply time = run("TIME");
  const system_clock::time_point told(1s * time.elements.at(0).number() +
                                      1us * time.elements.at(1).number());
  EXPECT_LE(before, told);
  EXPECT_LE(told, system_clock::now());
}

TEST_P(AdminTest, InfoShowsTheSectionsAskedFor) {
  run("SET a 1");
  EXPECT_THAT(run("INFO KEYSPACE").field("db0"), HasSubstr("keys=1,"));
  EXPECT_THAT(run("INFO memory").text, Not(HasSubstr("db0")));
}

TEST_P(AdminTest, RewriteKeepsTheData) {
  run("SET a 1");
  EXPECT_EQ(run("BGREWRITEAOF"), Reply::status("Background append only file rewriting started"));
  EXPECT_EQ(run("INCR a"), Reply::integer(2));
}

TEST_P(AdminTest, ShutdownRefusesBadOptions) {
  EXPECT_EQ(run("SHUTDOWN SAVE NOSAVE"), kSyntaxError);
  EXPECT_EQ(run("SHUTDOWN ABORT NOW"), kSyntaxError);
  EXPECT_EQ(run("SHUTDOWN ABORT"), Reply::error("ERR No shutdown in progress."));
}

TEST_P(AdminTest, ShutdownClosesWithoutAReply) {
  harness.client().send("SHUTDOWN NOSAVE NOW");
  harness.run_until([&] { return harness.client().session.closing; });
  EXPECT_THAT(harness.client().received, IsEmpty());
}

TEST_P(AdminTest, DebugKnowsItsSubcommands) {
  EXPECT_THAT(run("DEBUG HELP").texts(), testing::Contains("SPILL"));
  EXPECT_EQ(
      run("DEBUG spill now"),
      Reply::error(
          "ERR unknown subcommand or wrong number of arguments for 'spill'. Try DEBUG HELP."));
}

TEST(DebugAccessTest, FollowsTheSetting) {
  EngineHarness harness("--enable-debug-command no");
  EXPECT_THAT(harness.run("DEBUG SPILL").text, HasSubstr("ERR DEBUG command not allowed."));
  harness.stop();
  harness.start("--enable-debug-command local");
  EXPECT_EQ(harness.run("DEBUG SPILL"), Reply::ok());
  harness.client().session.local = false;
  EXPECT_THAT(harness.run("DEBUG SPILL").text, HasSubstr("ERR DEBUG command not allowed."));
}

}  // namespace
}  // namespace spillway
