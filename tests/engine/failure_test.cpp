// A disk that fails or fills costs some replies, and no data.

#include <fmt/core.h>

#include "engine/engine_test.h"

namespace spillway {
namespace {

testing::AssertionResult has_code(const Reply& reply, std::string_view code) {
  if (reply.is_error() && reply.text.starts_with(code)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << reply;
}

class FailureTest : public EngineTest {
 protected:
  FailureTest() {
    arrange("CONFIG SET loglevel nothing");
    arrange("MSET cold 1 other 2");
    bring_to(Stage::kCold);
  }

  std::string status(std::string_view field) {
    return run("INFO storage persistence").field(field);
  }

  void fail_a_checkpoint() {
    checkpoint_start.fail();
    hurry_until([&] { return status("last_checkpoint_status") == "err"; });
  }
};

TEST_F(FailureTest, ReadErrorIsAnErrorReplyAndNeverAMissingKey) {
  arrange("SET hot 1");
  fetches.fail();
  executor_reads.fail();
  for (const char* line : {"GET cold", "EXISTS cold", "INCR cold", "SETNX cold 5", "DEL cold",
                           "MGET hot cold", "RENAME hot cold", "KEYS *", "SCAN 0", "RANDOMKEY"}) {
    EXPECT_TRUE(has_code(run(line), "IOERR")) << line;
    EXPECT_EQ(run("GET hot"), Reply::bulk("1")) << line;
  }
  fetches.open();
  executor_reads.open();
  EXPECT_EQ(run("GET cold"), Reply::bulk("1"));
  crash_and_restart();
  EXPECT_EQ(run("MGET hot cold"), Reply::bulks({"1", "1"}));
}

TEST_F(FailureTest, FailedFetchIsMadeUpForOnTheSpot) {
  fetches.fail();
  EXPECT_EQ(run("MGET cold other"), Reply::bulks({"1", "2"}));
  EXPECT_EQ(metric("blocking_reads"), 2);
}

TEST_F(FailureTest, DbsizeThatCouldNotReadIsExactAfterwards) {
  arrange("MSET fresh 1 cold 5");
  executor_reads.fail();
  EXPECT_TRUE(has_code(run("DBSIZE"), "IOERR"));
  executor_reads.open();
  EXPECT_EQ(run("DBSIZE"), Reply::integer(3));
}

TEST_F(FailureTest, FailedCheckpointIsTriedAgainWithNothingLost) {
  arrange("SET cold 10");
  arrange("DEL other");
  arrange("INCR counter");
  fail_a_checkpoint();
  EXPECT_EQ(run("INCR counter"), Reply::integer(2));
  EXPECT_EQ(run("GET cold"), Reply::bulk("10"));
  EXPECT_TRUE(has_code(run("DEBUG SPILL"), "IOERR"));

  bring_to(Stage::kCold);
  EXPECT_EQ(status("last_checkpoint_status"), "ok");
  crash_and_restart();
  EXPECT_EQ(run("MGET cold other counter"),
            Reply::array({Reply::bulk("10"), Reply::null(), Reply::bulk("2")}));
  EXPECT_EQ(run("DBSIZE"), Reply::integer(2));
}

TEST_F(FailureTest, KeysAreCountedWhileCheckpointsFail) {
  arrange("MSET cold 10 fresh 1");
  fail_a_checkpoint();
  EXPECT_EQ(run("DBSIZE"), Reply::integer(3));
  const Reply info = run("INFO");
  ASSERT_FALSE(info.is_error()) << info;
  EXPECT_EQ(info.field("last_checkpoint_status"), "err");

  bring_to(Stage::kCold);
  EXPECT_EQ(run("DBSIZE"), Reply::integer(3));
  crash_and_restart();
  EXPECT_EQ(run("DBSIZE"), Reply::integer(3));
}

TEST_F(FailureTest, WritesAreRefusedOnceFailedCheckpointsHaveFilledMemory) {
  arrange(kShrinkMemory);
  checkpoint_start.fail();
  std::size_t written = 0;
  Reply reply = Reply::ok();
  while (!reply.is_error() && written < 1000) {
    const std::string name = fmt::format("key{}", written);
    reply = harness.run_words({"SET", name, value_of(name, 10000)});
    if (!reply.is_error()) ++written;
  }
  EXPECT_TRUE(has_code(reply, "MISCONF"));
  EXPECT_EQ(run("GET cold"), Reply::bulk("1"));

  checkpoint();
  EXPECT_EQ(run("SET after 1"), Reply::ok());
  expect_filled("key", written, 10000);
  EXPECT_EQ(run("DBSIZE").number(), written + 3);
}

TEST_F(FailureTest, StopWhoseCheckpointFailsLosesNothing) {
  arrange("INCR cold");
  checkpoint_start.fail();
  EXPECT_THROW(harness.engine().close(), StorageError);
  crash_and_restart();
  EXPECT_EQ(run("GET cold"), Reply::bulk("2"));
}

TEST_F(FailureTest, FailedRewriteKeepsTheOldBase) {
  base_writes.fail();
  arrange("BGREWRITEAOF");
  harness.run_until([&] { return status("aof_last_bgrewrite_status") == "err"; });
  arrange("INCR cold");
  base_writes.open();
  crash_and_restart();
  EXPECT_EQ(run("MGET cold other"), Reply::bulks({"2", "2"}));
}

TEST_F(FailureTest, LogThatFillsASmallDiskIsRewrittenBeforeItsUsualSize) {
  const std::string value(1 << 20, 'v');
  for (int write = 0; write < 40; ++write) harness.run_words({"SET", "large", value});
  harness.files.pretend_free_bytes(50 << 20);
  hurry_until([&] { return metric("aof_rewrites") == 1; });
  EXPECT_LT(metric("aof_current_size"), 2 << 20);
}

TEST_F(FailureTest, ShortDiskRefusesGrowthButNotReadsAndDeletes) {
  const auto await_free_bytes = [&](std::int64_t bytes) {
    harness.files.pretend_free_bytes(static_cast<std::uint64_t>(bytes));
    hurry_until([&] { return metric("disk_free_bytes") == bytes; });
  };
  await_free_bytes(32 << 20);
  for (const char* line : {"SET fresh 1", "APPEND cold 1", "INCR cold", "COPY cold copy"}) {
    EXPECT_TRUE(has_code(run(line), "MISCONF")) << line;
  }
  EXPECT_EQ(run("GET cold"), Reply::bulk("1"));
  EXPECT_EQ(run("EXPIRE other 100"), Reply::integer(1));

  const Connection client = harness.connect();
  client->send_bytes("DEL cold\r\nSET fresh 1\r\n");
  EXPECT_EQ(reply_to(client), Reply::integer(1));
  EXPECT_TRUE(has_code(reply_to(client), "MISCONF"));
  checkpoint();
  EXPECT_EQ(run("DBSIZE"), Reply::integer(1));

  await_free_bytes(8 << 20);
  EXPECT_TRUE(has_code(run("EXPIRE other 200"), "MISCONF"));
  EXPECT_EQ(run("FLUSHALL"), Reply::ok());
  await_free_bytes(4 << 20);
  EXPECT_TRUE(has_code(run("DEL other"), "MISCONF"));

  await_free_bytes(128 << 20);
  EXPECT_EQ(run("SET fresh 1"), Reply::ok());
}

}  // namespace
}  // namespace spillway
