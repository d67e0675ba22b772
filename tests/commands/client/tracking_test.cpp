#include <initializer_list>
#include <string>
#include <string_view>

#include "commands/client/caller.h"

namespace spillway {
namespace {

class TrackingTest : public CallersTest {
 protected:
  void track(const std::string& options, std::initializer_list<std::string_view> lines = {}) {
    first.ask("HELLO 3");
    ASSERT_EQ(first.ask("CLIENT TRACKING ON " + options), "OK");
    for (const std::string_view line : lines) first.ask(line);
  }
};

TEST_F(TrackingTest, ReaderIsToldOnceForEachRead) {
  track("", {"MGET a b"});
  run("MSET a 1 c 1");
  run("SET a 2");
  EXPECT_THAT(first.pushed(), ElementsAre("invalidate a"));
  run("FLUSHALL");
  EXPECT_THAT(first.pushed(), ElementsAre("invalidate nil"));
}

TEST_F(TrackingTest, SpillIsNoChangeButExpiryOfAColdKeyIs) {
  run("SET a 1 PX 10");
  track("", {"GET a"});
  run("DEBUG SPILL");
  EXPECT_THAT(first.pushed(), IsEmpty());
  harness.clock.advance(11ms);
  EXPECT_EQ(first.next(), "invalidate a");
}

TEST_F(TrackingTest, OwnChangeIsToldAfterItsReplyUnlessNoLoop) {
  track("", {"GET a"});
  EXPECT_EQ(first.ask("SET a 1"), "OK");
  EXPECT_THAT(first.pushed(), ElementsAre("invalidate a"));
  track("NOLOOP", {"GET a", "SET a 2"});
  EXPECT_THAT(first.pushed(), IsEmpty());
}

TEST_F(TrackingTest, OptInCoversTheNextCommandOrTransaction) {
  track("OPTIN", {"GET a", "CLIENT CACHING YES", "GET b", "GET c", "CLIENT CACHING YES", "MULTI",
                  "GET d", "GET e", "EXEC", "GET f"});
  run("MSET a 1 b 1 c 1 d 1 e 1 f 1");
  EXPECT_THAT(first.pushed(), ElementsAre("invalidate b", "invalidate d", "invalidate e"));
}

TEST_F(TrackingTest, OptOutSparesTheNextCommand) {
  track("OPTOUT", {"CLIENT CACHING NO", "GET a", "GET b"});
  run("MSET a 1 b 1");
  EXPECT_THAT(first.pushed(), ElementsAre("invalidate b"));
}

TEST_F(TrackingTest, BroadcastGathersTheChangesOfEachPrefix) {
  track("BCAST PREFIX a PREFIX b");
  run("MSET a2 1 a1 1 b 1 c 1");
  EXPECT_THAT(first.pushed(), ElementsAre("invalidate a1 a2", "invalidate b"));
  EXPECT_THAT(first.ask("CLIENT TRACKING ON BCAST PREFIX ab"), testing::HasSubstr("overlaps"));
  EXPECT_EQ(first.ask("CLIENT TRACKINGINFO"), "flags on bcast redirect 0 prefixes a b");
}

TEST_F(TrackingTest, RedirectReachesAResp2SubscriberUntilItGoes) {
  second.ask("SUBSCRIBE __redis__:invalidate");
  track("REDIRECT " + second.id(), {"MGET a b"});
  run("SET a 1");
  EXPECT_THAT(second.pushed(), ElementsAre("message __redis__:invalidate a"));
  run("CLIENT KILL ID " + second.id());
  run("SET b 1");
  EXPECT_THAT(first.pushed(), ElementsAre("tracking-redir-broken " + second.id()));
}

TEST_F(TrackingTest, ScriptIsTrackedForWhatItReads) {
  track("", {R"lua(EVAL "return redis.call('GET', 'undeclared')" 1 unread)lua"});
  run("MSET undeclared 1 unread 1");
  EXPECT_THAT(first.pushed(), ElementsAre("invalidate undeclared"));
}

TEST_F(TrackingTest, ReadThatWaitedIsTrackedAgain) {
  track("");
  first.send("XREAD BLOCK 0 STREAMS log 0");
  run("XADD log 1 f v");
  EXPECT_THAT(first.pushed(), ElementsAre("invalidate log", "log 1-0 f v"));
  run("XADD log 2 f v");
  EXPECT_THAT(first.pushed(), ElementsAre("invalidate log"));
}

TEST_F(TrackingTest, KeysThatTheTableForgetsAreInvalidated) {
  run("CONFIG SET tracking-table-max-keys 2");
  track("", {"MGET a b c d e"});
  EXPECT_THAT(first.pushed(), testing::SizeIs(3));
}

}  // namespace
}  // namespace spillway
