#include <string>

#include "commands/client/caller.h"

namespace spillway {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

using ClientCommandsTest = CallersTest;

TEST_F(ClientCommandsTest, ListDescribesAConnectionUntilItResets) {
  for (const char* line : {"CLIENT SETNAME worker", "CLIENT SETINFO LIB-NAME lib", "SELECT 2",
                           "CLIENT NO-EVICT ON", "MULTI", "PING"}) {
    first.ask(line);
  }
  EXPECT_THAT(run("CLIENT LIST ID " + first.id()),
              AllOf(HasSubstr(" name=worker "), HasSubstr(" flags=xe db=2 "),
                    HasSubstr(" multi=1 "), HasSubstr(" lib-name=lib ")));
  first.ask("RESET");
  EXPECT_THAT(first.ask("CLIENT INFO"), AllOf(HasSubstr(" name= "), HasSubstr(" flags=N db=0 ")));
  EXPECT_THAT(first.ask("CLIENT SETNAME 'a b'"), StartsWith("ERR Client names cannot"));
}

TEST_F(ClientCommandsTest, KillSparesItsCallerUnlessTold) {
  EXPECT_EQ(first.ask("CLIENT KILL ID " + first.id()), "0");
  EXPECT_EQ(run("CLIENT KILL MAXAGE 5"), "0");
  harness.clock.advance(5s);
  EXPECT_EQ(first.ask("CLIENT KILL MAXAGE 5"), "2");
  EXPECT_TRUE(second.closed());
  EXPECT_FALSE(first.closed());
  EXPECT_EQ(first.ask("CLIENT KILL SKIPME NO ID " + first.id()), "1");
  EXPECT_TRUE(first.closed());
}

TEST_F(ClientCommandsTest, KilledWaiterIsGivenNothing) {
  first.send("BLPOP queue 0");
  for (const std::string& line :
       {std::string("MULTI"), std::string("RPUSH queue job"), "CLIENT KILL ID " + first.id()}) {
    run(line);
  }
  EXPECT_EQ(run("EXEC"), "1 1");
  EXPECT_EQ(run("LLEN queue"), "1");
}

TEST_F(ClientCommandsTest, UnblockEndsAWaitAndThePipelineGoesOn) {
  first.client().send_bytes("BLPOP queue 0\r\nBLPOP queue 0\r\n");
  EXPECT_EQ(run("CLIENT UNBLOCK " + first.id()), "1");
  EXPECT_EQ(first.next(), "nil");
  EXPECT_TRUE(first.waits());
  EXPECT_EQ(run("CLIENT UNBLOCK " + first.id() + " ERROR"), "1");
  EXPECT_THAT(first.next(), StartsWith("UNBLOCKED"));
  EXPECT_EQ(run("CLIENT UNBLOCK " + first.id()), "0");
}

TEST_F(ClientCommandsTest, PauseOfWritesLetsReadsGoOnAndExpiresNothing) {
  run("SET brief 1 PX 10");
  run("CLIENT PAUSE 60000 WRITE");
  first.send("SET a 1");
  second.send("PUBLISH news hello");
  harness.clock.advance(1s);
  EXPECT_EQ(run("MGET a brief"), "nil nil");
  EXPECT_TRUE(first.waits());
  EXPECT_TRUE(second.waits());
  EXPECT_EQ(harness.metric("expired_keys"), 0);
  run("CLIENT UNPAUSE");
  EXPECT_EQ(first.next(), "OK");
  EXPECT_EQ(second.next(), "0");
}

TEST_F(ClientCommandsTest, PauseOfAllEndsInTime) {
  run("CLIENT PAUSE 100");
  first.send("PING");
  harness.clock.advance(99ms);
  EXPECT_TRUE(first.waits());
  harness.clock.advance(1ms);
  EXPECT_EQ(first.next(), "PONG");
}

TEST_F(ClientCommandsTest, RepliesCanBeSkippedOrTurnedOffButPushesCannot) {
  first.client().send_bytes("CLIENT REPLY SKIP\r\nINCR n\r\nINCR n\r\n");
  EXPECT_EQ(first.next(), "2");
  first.client().send_bytes("CLIENT REPLY OFF\r\nINCR n\r\nNONSENSE\r\nCLIENT REPLY ON\r\n");
  EXPECT_EQ(first.next(), "OK");
  EXPECT_EQ(first.ask("GET n"), "3");
  first.send("CLIENT REPLY OFF");
  EXPECT_EQ(first.ask("SUBSCRIBE news"), "subscribe news 1");
  run("PUBLISH news hello");
  EXPECT_EQ(first.next(), "message news hello");
}

TEST_F(ClientCommandsTest, NoTouchLeavesAKeyIdle) {
  run("SET a 1");
  first.ask("CLIENT NO-TOUCH ON");
  harness.clock.advance(100s);
  first.ask("GET a");
  EXPECT_NE(run("OBJECT IDLETIME a"), "0");
  first.ask("TOUCH a");
  EXPECT_EQ(run("OBJECT IDLETIME a"), "0");
}

}  // namespace
}  // namespace spillway
