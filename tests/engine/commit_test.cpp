// No client sees a write that could still be lost.

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <cstdlib>

#include "engine/engine_test.h"

namespace spillway {
namespace {

class CommitTest : public EngineTest {
 protected:
  CommitTest() {
    arrange("MSET settled 1 key old");
    arrange("SET brief 1 PX 10");
    arrange("DEBUG SET-ACTIVE-EXPIRE 0");
  }

  Connection send_with_sync_held(std::string_view line) {
    log_syncs.close();
    Connection client = send(line);
    harness.run_until([&] { return log_syncs.holding(); });
    return client;
  }

  // The reply that `read` gets, which like the reply to `write` must wait for the sync.
  Reply read_after(std::string_view write, std::string_view read) {
    const Connection writer = send_with_sync_held(write);
    const Connection reader = send(read);
    take_turns();
    EXPECT_TRUE(writer->received.empty()) << write;
    EXPECT_TRUE(reader->received.empty()) << read << " after " << write;
    log_syncs.open();
    EXPECT_FALSE(reply_to(writer).is_error());
    return reply_to(reader);
  }
};

TEST_F(CommitTest, NewValueIsNotReadBeforeItsSync) {
  EXPECT_EQ(read_after("SET key new", "GET key"), Reply::bulk("new"));
  EXPECT_EQ(read_after("PEXPIRE key 500", "PTTL key"), Reply::integer(500));
  EXPECT_EQ(read_after("SET fresh 1", "SETNX fresh 2"), Reply::integer(0));
  EXPECT_TRUE(read_after("SET fresh text", "INCR fresh").is_error());
}

TEST_F(CommitTest, AbsenceIsNotSeenBeforeItsSync) {
  EXPECT_EQ(read_after("DEL key", "EXISTS key"), Reply::integer(0));
  EXPECT_EQ(read_after("RENAME settled renamed", "GET settled"), Reply::null());
  EXPECT_EQ(read_after("MOVE renamed 1", "DEL renamed"), Reply::integer(0));
  harness.clock.advance(std::chrono::seconds(1));
  EXPECT_EQ(read_after("GET brief", "GET brief"), Reply::null());
}

TEST_F(CommitTest, FlushAndSwapAreNotSeenBeforeTheirSync) {
  checkpoint();
  EXPECT_EQ(read_after("SWAPDB 0 1", "GET key"), Reply::null());
  EXPECT_EQ(read_after("SWAPDB 0 1", "GET key"), Reply::bulk("old"));
  EXPECT_EQ(read_after("FLUSHALL", "GET key"), Reply::null());
}

TEST_F(CommitTest, WholeKeyspaceIsNotSeenBeforeTheNewestSync) {
  EXPECT_EQ(read_after("SET a 1", "DBSIZE"), Reply::integer(4));
  EXPECT_EQ(read_after("SET b 1", "KEYS b"), Reply::bulks({"b"}));
  EXPECT_EQ(read_after("SET c 1", "SCAN 0 MATCH c"),
            Reply::array({Reply::bulk("0"), Reply::bulks({"c"})}));
  EXPECT_EQ(read_after("DEL a b c key settled", "RANDOMKEY"), Reply::bulk("brief"));
}

TEST_F(CommitTest, InfoCountsNoKeyBeforeItsSync) {
  EXPECT_TRUE(read_after("SET a 1", "INFO keyspace").field("db0").starts_with("keys=4,"));
}

TEST_F(CommitTest, SettledKeysAreReadWhileASyncIsHeld) {
  arrange("SET cold 1");
  bring_to(Stage::kCold);
  arrange("SET dirty 2");
  const Connection writer = send_with_sync_held("SET key new");
  EXPECT_EQ(run("GET dirty"), Reply::bulk("2"));
  EXPECT_EQ(run("GET cold"), Reply::bulk("1"));
  EXPECT_EQ(run("GET missing"), Reply::null());
  EXPECT_TRUE(writer->received.empty());
}

TEST_F(CommitTest, LaterRepliesWaitBehindAnUnsyncedOne) {
  const Connection writer = send_with_sync_held("SET key new");
  const Connection reader = send("GET settled");
  reader->send_bytes("GET key\r\nGET settled\r\n");
  reader->send("PING");
  take_turns();
  EXPECT_EQ(reader->received.size(), 1);
  log_syncs.open();
  EXPECT_EQ(reply_to(reader), Reply::bulk("1"));
  EXPECT_EQ(reply_to(reader), Reply::bulk("new"));
  EXPECT_EQ(reply_to(reader), Reply::bulk("1"));
  EXPECT_EQ(reply_to(reader), Reply::status("PONG"));
}

TEST_F(CommitTest, EverysecSyncsWithoutACheckpoint) {
  arrange("CONFIG SET appendfsync everysec");
  const std::int64_t syncs = metric("log_syncs");
  const std::int64_t checkpoints = metric("checkpoints");
  run("SET key value");
  harness.run_until([&] { return metric("log_syncs") > syncs; });
  EXPECT_EQ(metric("checkpoints"), checkpoints);
}

TEST_F(CommitTest, EverysecAcknowledgesAtOnceButCheckpointsOnlyWhatIsSynced) {
  arrange("CONFIG SET appendfsync everysec");
  log_syncs.close();
  EXPECT_EQ(run("SET key new"), Reply::ok());
  checkpoint_start.close();
  hurry_until([&] { return metric("checkpoint_in_progress") == 1 && log_syncs.holding(); });
  take_turns();
  EXPECT_FALSE(checkpoint_start.holding());
  log_syncs.open();
  harness.run_until([&] { return checkpoint_start.holding(); });
}

TEST_F(CommitTest, CleanStopAcknowledgesWhatHasRun) {
  const Connection writer = send("SET key new");
  harness.engine().close();
  ASSERT_EQ(writer->received.size(), 1);
  EXPECT_EQ(writer->received.front(), Reply::ok());
}

// The child runs the test from its start, on a directory inside the parent's.
class CommitDeathTest : public CommitTest {
 protected:
  CommitDeathTest() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    setenv("TEST_TMPDIR", (harness.directory / "").c_str(), 1);
  }
  ~CommitDeathTest() override { setenv("TEST_TMPDIR", saved_.c_str(), 1); }

  static void log_to_standard_error() {
    spdlog::set_default_logger(spdlog::stderr_logger_mt("death"));
  }

 private:
  const std::string saved_ = testing::TempDir();
};

TEST_F(CommitDeathTest, FailedSyncHaltsWithoutAnAcknowledgement) {
  const auto write = [&] {
    log_to_standard_error();
    const Connection writer = send_with_sync_held("SET key new");
    take_turns();
    if (writer->received.empty()) log_syncs.fail();
    reply_to(writer);
    std::_Exit(EXIT_SUCCESS);
  };
  EXPECT_EXIT(write(), testing::ExitedWithCode(EXIT_FAILURE), "Stopping at once.*incr.aof");
}

TEST_F(CommitDeathTest, ReadErrorAfterTheFirstEditHalts) {
  const auto delete_both = [&] {
    log_to_standard_error();
    bring_to(Stage::kCold);
    arrange("SET hot 1");
    fetches.fail();
    executor_reads.fail();
    run("DEL hot key");
    std::_Exit(EXIT_SUCCESS);
  };
  EXPECT_EXIT(delete_both(), testing::ExitedWithCode(EXIT_FAILURE),
              "del failed after it began to write");
}

}  // namespace
}  // namespace spillway
