#include <absl/cleanup/cleanup.h>

#include <memory>
#include <string>

#include "commands/client/caller.h"
#include "engine/valve.h"

namespace spillway {
namespace {

using PubSubTest = CallersTest;

TEST_F(PubSubTest, MessageReachesItsChannelAndEachMatchingPattern) {
  EXPECT_EQ(first.ask("SUBSCRIBE news"), "subscribe news 1");
  EXPECT_EQ(first.ask("PSUBSCRIBE n*"), "psubscribe n* 2");
  second.ask("PSUBSCRIBE x*");
  EXPECT_EQ(run("PUBLISH news hello"), "2");
  EXPECT_THAT(first.pushed(), ElementsAre("message news hello", "pmessage n* news hello"));
  EXPECT_THAT(second.pushed(), IsEmpty());
  EXPECT_EQ(run("PUBSUB NUMSUB news other"), "news 1 other 0");
  EXPECT_EQ(run("PUBSUB CHANNELS n*"), "news");
  EXPECT_EQ(run("PUBSUB NUMPAT"), "2");
  EXPECT_THAT(harness.logged_commands(), IsEmpty());
}

TEST_F(PubSubTest, ShardChannelsAreApart) {
  first.ask("PSUBSCRIBE *");
  EXPECT_EQ(first.ask("SSUBSCRIBE news"), "ssubscribe news 1");
  EXPECT_EQ(run("SPUBLISH news hello"), "1");
  EXPECT_THAT(first.pushed(), ElementsAre("smessage news hello"));
  EXPECT_EQ(run("PUBSUB CHANNELS"), "");
  EXPECT_EQ(run("PUBSUB SHARDCHANNELS"), "news");
  EXPECT_EQ(first.ask("SUNSUBSCRIBE"), "sunsubscribe news 0");
  EXPECT_EQ(first.ask("SUNSUBSCRIBE"), "sunsubscribe nil 0");
}

TEST_F(PubSubTest, Resp2SubscriberMayDoLittleUntilItLeaves) {
  first.ask("SUBSCRIBE news");
  EXPECT_THAT(first.ask("GET a"), testing::StartsWith("ERR Can't execute 'get'"));
  EXPECT_EQ(first.ask("UNSUBSCRIBE"), "unsubscribe news 0");
  EXPECT_EQ(first.ask("GET a"), "nil");
}

TEST_F(PubSubTest, ResetAndDisconnectionEndSubscriptions) {
  first.ask("SUBSCRIBE news");
  second.ask("SUBSCRIBE news");
  EXPECT_EQ(first.ask("RESET"), "RESET");
  EXPECT_EQ(run("CLIENT KILL TYPE pubsub"), "1");
  EXPECT_EQ(run("PUBLISH news hello"), "0");
}

TEST_F(PubSubTest, PushFollowsTheReplyThatWasBeingWritten) {
  for (const char* line : {"HELLO 3", "SUBSCRIBE own", "MULTI", "PUBLISH own hello", "PING"}) {
    first.ask(line);
  }
  EXPECT_EQ(first.ask("EXEC"), "1 PONG");
  EXPECT_EQ(harness.await_reply(first.client()),
            (Reply{'>', "", Reply::bulks({"message", "own", "hello"}).elements}));
}

TEST_F(PubSubTest, NoPushLeavesBeforeTheWriteThatItFollowsIsSynced) {
  run("CONFIG SET notify-keyspace-events E$");
  first.ask("SUBSCRIBE news");
  second.ask("SUBSCRIBE __keyevent@0__:set");
  Caller tracker(harness);
  for (const char* line : {"HELLO 3", "CLIENT TRACKING ON", "GET a"}) tracker.ask(line);

  const auto syncs = std::make_shared<Valve>();
  const absl::Cleanup let_go = [&] { syncs->open(); };
  harness.files.watch([syncs](FileOperation operation, const std::string& path) {
    if (operation == FileOperation::kSync && path.ends_with(".incr.aof")) syncs->pass(path);
  });
  syncs->close();
  harness.client().send_bytes("SET a 1\r\nPUBLISH news written\r\n");
  harness.run_until([&] { return syncs->holding(); });
  for (Caller* caller : {&first, &second, &tracker}) EXPECT_TRUE(caller->waits());

  syncs->open();
  EXPECT_EQ(first.next(), "message news written");
  EXPECT_EQ(second.next(), "message __keyevent@0__:set a");
  EXPECT_EQ(tracker.next(), "invalidate a");
}

}  // namespace
}  // namespace spillway
