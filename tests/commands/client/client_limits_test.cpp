// When a connection is closed, and which commands it is offered.

#include <string>

#include "commands/client/caller.h"
#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class ClientLimitsTest : public CallersTest {
 protected:
  static std::string filler(std::size_t bytes) { return std::string(bytes, 'x'); }
};

TEST_F(ClientLimitsTest, TimeoutClosesOnlyTheIdle) {
  Caller subscriber(harness);
  Caller slow_sender(harness);
  subscriber.ask("SUBSCRIBE news");
  second.send("BLPOP queue 0");
  run("CONFIG SET timeout 10");
  harness.clock.advance(10s);
  EXPECT_FALSE(first.closed());
  harness.clock.advance(1s);
  ++slow_sender.client().session.received_bytes;
  EXPECT_TRUE(first.closed());
  for (Caller* caller : {&second, &subscriber, &slow_sender}) EXPECT_FALSE(caller->closed());
}

TEST_F(ClientLimitsTest, HardOutputLimitClosesASubscriberAtOnce) {
  run("CONFIG SET client-output-buffer-limit 'pubsub 100000 0 0'");
  first.ask("SUBSCRIBE news");
  second.ask("SUBSCRIBE news");
  first.client().reading = false;
  EXPECT_EQ(run("PUBLISH news " + filler(60'000)), "2");
  second.next();
  EXPECT_EQ(run("PUBLISH news " + filler(60'000)), "2");
  EXPECT_EQ(run("PUBLISH news more"), "1");
  EXPECT_TRUE(first.closed());
  EXPECT_EQ(harness.engine().statistics().output_limit_disconnections, 1U);
}

TEST_F(ClientLimitsTest, SoftOutputLimitMayBeExceededForAWhile) {
  run("CONFIG SET client-output-buffer-limit 'pubsub 0 100000 3'");
  first.ask("SUBSCRIBE news");
  first.client().reading = false;
  run("PUBLISH news " + filler(200'000));
  harness.clock.advance(3s);
  EXPECT_FALSE(first.closed());
  harness.clock.advance(1s);
  EXPECT_TRUE(first.closed());
}

TEST_F(ClientLimitsTest, TransactionRunsWholeThoughItsReplyIsTooLarge) {
  run("SET large " + filler(kMiB));
  run("CONFIG SET client-output-buffer-limit 'normal 100000 0 0'");
  for (const char* line : {"MULTI", "GET large", "SET done 1"}) first.ask(line);
  first.send("EXEC");
  EXPECT_EQ(run("GET done"), "1");
  EXPECT_TRUE(first.closed());
  EXPECT_TRUE(first.waits());
}

TEST_F(ClientLimitsTest, LargestClientsAreEvictedUnlessExempt) {
  Caller exempt(harness);
  exempt.ask("CLIENT NO-EVICT ON");
  exempt.ask("MULTI");
  exempt.ask("SET a " + filler(kMiB));
  first.ask("SUBSCRIBE " + filler(100 * kKiB));
  for (int more = 0; more < 20; ++more) {
    second.ask("SUBSCRIBE " + std::to_string(more) + filler(100 * kKiB));
  }
  run("CONFIG SET maxmemory-clients 5mb");
  EXPECT_TRUE(second.closed());
  EXPECT_FALSE(first.closed());
  EXPECT_FALSE(exempt.closed());
  EXPECT_EQ(harness.engine().statistics().evicted_clients, 1U);
}

TEST_F(ClientLimitsTest, ClientThatAloneExceedsTheirMemoryGoesAtOnce) {
  run("SET large " + filler(kMiB));
  run("CONFIG SET maxmemory-clients 3mb");
  first.client().reading = false;
  for (int get = 0; get < 4; ++get) first.send("GET large");
  EXPECT_TRUE(first.client().session.closing);
}

TEST_F(ClientLimitsTest, StrangerMaySendLittleAndMustRead) {
  run("SET large " + filler(kMiB));
  run("CONFIG SET requirepass secret");
  EXPECT_THAT(Caller(harness).ask("MSET a 1 b 2 c 3 d 4 e 5"),
              HasSubstr("unauthenticated multibulk length"));
  EXPECT_THAT(Caller(harness).ask("AUTH " + filler(20'000)),
              HasSubstr("unauthenticated bulk length"));

  Caller deaf(harness);
  deaf.client().reading = false;
  for (int request = 0; request < 1000; ++request) deaf.send("PING");
  EXPECT_TRUE(deaf.closed());

  Caller known(harness);
  known.client().send_bytes("AUTH secret\r\n" + encode_request({"ECHO", filler(kMiB)}));
  EXPECT_EQ(known.next(), "OK");
  EXPECT_EQ(known.next().size(), kMiB);
}

TEST(RenameCommandTest, ClientsUseTheNewNamesAndTheLogKeepsTheTrueOnes) {
  const TempDirectory directory;
  {
    const ServerProcess server(spillway_command(
        directory.path(), "--rename-command INCR bump --rename-command flushall ''"));
    SocketClient client(server.port());
    EXPECT_THAT(client.run("INCR n").text, StartsWith("ERR unknown command"));
    EXPECT_THAT(client.run("FLUSHALL").text, StartsWith("ERR unknown command"));
    EXPECT_EQ(client.run("BUMP n"), Reply::integer(1));
    for (const char* line : {"MULTI", "bump n"}) client.run(line);
    EXPECT_EQ(client.run("EXEC"), integers({2}));
  }
  const ServerProcess server(spillway_command(directory.path()));
  EXPECT_EQ(SocketClient(server.port()).run("GET n"), Reply::bulk("2"));
}

TEST(RenameCommandTest, UnknownOrTakenNameStopsTheServer) {
  const TempDirectory directory;
  EXPECT_THAT(
      run_refused_server(spillway_command(directory.path(), "--rename-command nonsense x")).output,
      HasSubstr("No such command"));
  EXPECT_THAT(
      run_refused_server(spillway_command(directory.path(), "--rename-command get set")).output,
      HasSubstr("already exists"));
}

}  // namespace
}  // namespace spillway
