// Memory and the store give one answer, however fetches, writes and checkpoints interleave.

#include <fmt/core.h>

#include "engine/engine_test.h"

namespace spillway {
namespace {

class FetchTest : public EngineTest {
 protected:
  FetchTest() {
    arrange("MSET key old other cold");
    bring_to(Stage::kCold);
  }

  // The read has chosen its files by the time it is held, so it will find what they say.
  Connection send_with_fetch_held(std::string_view line) {
    fetches.close();
    Connection client = send(line);
    harness.run_until([&] { return fetches.holding(); });
    return client;
  }

  Reply release(const Connection& client) {
    EXPECT_TRUE(client->received.empty());
    fetches.open();
    return reply_to(client);
  }
};

TEST_F(FetchTest, HotClientsAreServedWhileAColdReadIsBlocked) {
  const Connection reader = send_with_fetch_held("GET key");
  reader->send("PING");
  EXPECT_EQ(run("SET hot 1"), Reply::ok());
  EXPECT_EQ(run("INCR hot"), Reply::integer(2));
  EXPECT_EQ(run("GET hot"), Reply::bulk("2"));
  EXPECT_EQ(release(reader), Reply::bulk("old"));
  EXPECT_EQ(reply_to(reader), Reply::status("PONG"));
  EXPECT_EQ(metric("blocking_reads"), 0);
}

TEST_F(FetchTest, PipelineIsFetchedAheadAcrossDatabases) {
  arrange("COPY other copy DB 1");
  bring_to(Stage::kCold);
  arrange("CONFIG RESETSTAT");
  const Connection reader = harness.connect();
  reader->send_bytes("GET key\r\nSELECT 1\r\nGET copy\r\n");
  EXPECT_EQ(reply_to(reader), Reply::bulk("old"));
  EXPECT_EQ(reply_to(reader), Reply::ok());
  EXPECT_EQ(reply_to(reader), Reply::bulk("cold"));
  EXPECT_EQ(metric("fetched_keys"), 2);
  EXPECT_EQ(metric("blocking_reads"), 0);
}

TEST_F(FetchTest, StaleFetchDoesNotReplaceAWrite) {
  const Connection reader = send_with_fetch_held("GET key");
  arrange("SET key new");
  EXPECT_EQ(release(reader), Reply::bulk("new"));
  EXPECT_EQ(run("DBSIZE"), Reply::integer(2));
}

TEST_F(FetchTest, StaleFetchIsDroppedAfterWriteCheckpointAndSpill) {
  const Connection reader = send_with_fetch_held("GET key");
  arrange("SET key new");
  arrange("DEBUG SPILL");
  EXPECT_EQ(release(reader), Reply::bulk("new"));
  EXPECT_EQ(run("GET key"), Reply::bulk("new"));
  EXPECT_EQ(run("DBSIZE"), Reply::integer(2));
}

TEST_F(FetchTest, StaleFetchDoesNotBringADeletedKeyBack) {
  const Connection reader = send_with_fetch_held("GET key");
  arrange("SET key new");
  arrange("DEL key");
  checkpoint();
  EXPECT_EQ(release(reader), Reply::null());
  EXPECT_EQ(run("DBSIZE"), Reply::integer(1));
}

TEST_F(FetchTest, StaleMissDoesNotHideANewKey) {
  const Connection reader = send_with_fetch_held("MGET fresh key");
  arrange("SET fresh 1");
  arrange("DEBUG SPILL");
  EXPECT_EQ(release(reader), Reply::bulks({"1", "old"}));
}

TEST_F(FetchTest, FetchBegunDuringACheckpointIsDroppedAfterTheNext) {
  arrange("SET unrelated 1");
  bring_to(Stage::kSealed);
  const Connection writer = send_with_fetch_held("APPEND key !");
  arrange("SET key new");
  bring_to(Stage::kCold);
  EXPECT_EQ(release(writer), Reply::integer(4));
  EXPECT_EQ(run("GET key"), Reply::bulk("new!"));
}

TEST_F(FetchTest, StaleFetchIsDroppedAfterFlushdb) {
  const Connection reader = send_with_fetch_held("GET key");
  arrange("FLUSHDB");
  EXPECT_EQ(release(reader), Reply::null());
  EXPECT_EQ(run("DBSIZE"), Reply::integer(0));
}

TEST_F(FetchTest, CommandResolvesItsDatabaseAfterASwap) {
  arrange("SELECT 1");
  arrange("SET key swapped");
  bring_to(Stage::kCold);
  const Connection reader = send_with_fetch_held("GET key");
  arrange("SWAPDB 0 1");
  EXPECT_EQ(release(reader), Reply::bulk("swapped"));
  EXPECT_EQ(run("GET key"), Reply::bulk("old"));
  EXPECT_EQ(run("DBSIZE"), Reply::integer(2));
}

TEST_F(FetchTest, WriteOfAClientThatLeftDuringItsFetchHarmsNothing) {
  send_with_fetch_held("APPEND key !");
  fetches.open();
  harness.run_until([&] { return metric("fetched_keys") == 1; });
  EXPECT_EQ(run("GET key"), Reply::bulk("old!"));
}

// The parameter is where the key is when the test goes on.
class CacheTest : public StageTest {
 protected:
  // Now, with the checkpoints landed, and from the store alone.
  void expect_everywhere(std::string_view line, const Reply& reply, std::int64_t keys) {
    EXPECT_EQ(run(line), reply);
    for (const Stage stage : {Stage::kHot, Stage::kCold}) {
      bring_to(stage);
      EXPECT_EQ(run(line), reply);
      EXPECT_EQ(run("DBSIZE"), Reply::integer(keys));
    }
    crash_and_restart();
    EXPECT_EQ(run(line), reply);
    EXPECT_EQ(run("DBSIZE"), Reply::integer(keys));
    EXPECT_EQ(std::ssize(run("KEYS *").elements), keys);
  }

  void overwrite_cold_key() {
    arrange("SET bystander 1");
    arrange("SET key old EX 100");
    bring_to(Stage::kCold);
    arrange("SET key new");
    EXPECT_EQ(metric("fetched_keys") + metric("blocking_reads"), 0);
    bring_to(GetParam());
  }
};
SPILLWAY_TEST_AT_EVERY_STAGE(CacheTest);

TEST_P(CacheTest, SetThenDelOverAColdKeyDoesNotBringItBack) {
  overwrite_cold_key();
  EXPECT_EQ(run("DEL key"), Reply::integer(1));
  expect_everywhere("GET key", Reply::null(), 1);
}

TEST_P(CacheTest, SetThenRenameOverAColdKeyDoesNotBringItBack) {
  overwrite_cold_key();
  EXPECT_EQ(run("RENAME key moved"), Reply::ok());
  expect_everywhere("MGET key moved", Reply::array({Reply::null(), Reply::bulk("new")}), 2);
}

TEST_P(CacheTest, BlindWriteTakesTheOldExpiryAway) {
  overwrite_cold_key();
  harness.clock.advance(std::chrono::hours(1));
  take_turns();
  expect_everywhere("GET key", Reply::bulk("new"), 2);
  EXPECT_TRUE(run("INFO keyspace").field("db0").starts_with("keys=2,expires=0,"));
}

TEST_P(CacheTest, FlushLeavesNothingOfAWrite) {
  overwrite_cold_key();
  arrange("FLUSHDB");
  arrange("SET after 1");
  expect_everywhere("MGET key after", Reply::array({Reply::null(), Reply::bulk("1")}), 1);
}

TEST_P(CacheTest, SwapTakesAWriteAlong) {
  overwrite_cold_key();
  arrange("SWAPDB 0 1");
  EXPECT_EQ(run("GET key"), Reply::null());
  checkpoint();
  arrange("SWAPDB 0 1");
  expect_everywhere("GET key", Reply::bulk("new"), 2);
}

// Were the checkpoint to see the later edits, replay would apply them a second time.
TEST_P(CacheTest, LaterEditsStayOutOfAKeysCheckpoint) {
  arrange("MSET counter 10 text a");
  bring_to(GetParam());
  EXPECT_EQ(run("INCR counter"), Reply::integer(11));
  EXPECT_EQ(run("APPEND text b"), Reply::integer(2));
  checkpoint_start.open();
  checkpoint_end.open();
  harness.run_until([&] { return metric("checkpoint_in_progress") == 0; });
  crash_and_restart();
  expect_everywhere("MGET counter text", Reply::bulks({"11", "ab"}), 2);
}

TEST_P(CacheTest, CrashLosesNoWriteAndRepeatsNone) {
  arrange("INCR counter");
  bring_to(GetParam());
  arrange("INCR counter");
  crash_and_restart();
  expect_everywhere("GET counter", Reply::bulk("2"), 1);
}

class KeyCountTest : public EngineTest {
 protected:
  KeyCountTest() {
    fill("key", 200);
    bring_to(Stage::kCold);
  }
};

TEST_F(KeyCountTest, FewBlindWritesAreSettledWhileACheckpointIsHeld) {
  arrange("APPEND key0 !");
  bring_to(Stage::kSealed);
  arrange("MSET key0 a key1 b key2 c fresh d");
  arrange("DEL key2");
  EXPECT_EQ(run("DBSIZE"), Reply::integer(200));
  bring_to(Stage::kCold);
  EXPECT_EQ(run("DBSIZE"), Reply::integer(200));
}

TEST_F(KeyCountTest, DbsizeAwaitsSealedBlindWritesAndHoldsNobodyUp) {
  fill("key", 300);
  bring_to(Stage::kSealed);
  fill("key", 400);
  const Connection counter = send("DBSIZE");
  EXPECT_EQ(run("SET fresh 1"), Reply::ok());
  EXPECT_EQ(run("DEL key0 key399"), Reply::integer(2));
  checkpoint_start.open();
  EXPECT_EQ(reply_to(counter), Reply::integer(399));
  crash_and_restart();
  EXPECT_EQ(run("DBSIZE"), Reply::integer(399));
}

TEST_F(KeyCountTest, DbsizeIsAnsweredWhileBlindWritesKeepComing) {
  fill("key", 300);
  const Connection counter = send("DBSIZE");
  std::size_t rounds = 0;
  for (; counter->received.empty() && rounds < 5000; ++rounds)
    fill(fmt::format("{}:", rounds), 100);
  ASSERT_FALSE(counter->received.empty());
  EXPECT_EQ(run("DBSIZE").number(), 300 + 100 * rounds);
}

}  // namespace
}  // namespace spillway
