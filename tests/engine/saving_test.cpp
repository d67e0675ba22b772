// SAVE and its kin, and what becomes of the file.

#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "engine/engine_test.h"
#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsEmpty;

class SavingTest : public EngineTest {
 protected:
  Reply ask_redis(std::string_view line) const {
    const TempDirectory copy;
    std::filesystem::copy(dump_, copy.path());
    const ServerProcess redis(redis_command(copy.path()));
    return SocketClient(redis.port()).run(line);
  }
  void await_save_at_this_time() {
    const Reply now = Reply::integer(to_unix_ms(harness.clock.now()) / 1000);
    hurry_until([&] { return run("LASTSAVE") == now; });
  }
  void fail_dump_writes() {
    harness.files.watch([](FileOperation operation, const std::string& path) {
      if (operation == FileOperation::kWrite && path.ends_with("temp-dump.rdb")) {
        throw StorageError("disk fault");
      }
    });
  }
  Reply save() {
    const Connection saver = send("SAVE");
    hurry_until([&] { return !saver->received.empty(); });
    return reply_to(saver);
  }

  const std::string dump_ = harness.directory / "dump.rdb";
};

TEST_F(SavingTest, SaveStopsInsideASparseValueBeforeItFillsTheDisk) {
  arrange("CONFIG SET rdbcompression no");
  arrange("SETBIT sparse 80000000 1");
  harness.files.watch([this](FileOperation operation, const std::string& path) {
    if (operation == FileOperation::kWrite && path.ends_with("temp-dump.rdb")) {
      harness.files.pretend_free_bytes(kMiB);
    }
  });
  EXPECT_TRUE(save().is_error());
  EXPECT_FALSE(std::filesystem::exists(dump_));
  EXPECT_FALSE(std::filesystem::exists(harness.directory / "temp-dump.rdb"));
}

TEST_F(SavingTest, SaveHoldsOnlyItsOwnClientAndRedisLoadsTheFile) {
  arrange("RPUSH list a b");
  const Connection first = send("SAVE");
  EXPECT_THAT(first->received, IsEmpty());
  EXPECT_EQ(run("RPUSH list c"), Reply::integer(3));
  EXPECT_EQ(save(), Reply::ok());
  EXPECT_EQ(reply_to(first), Reply::ok());
  EXPECT_EQ(ask_redis("LRANGE list 0 -1"), Reply::bulks({"a", "b", "c"}));
  stop_and_restart();
  EXPECT_EQ(run("LLEN list"), Reply::integer(3));
}

TEST_F(SavingTest, OneBackgroundSaveRunsAtATime) {
  arrange("SET k v");
  harness.clock.advance(5s);
  EXPECT_EQ(run("BGSAVE now"), Reply::error("ERR syntax error"));
  harness.client().send("BGSAVE SCHEDULE");
  harness.client().send("BGSAVE");
  harness.client().send("SAVE");
  EXPECT_EQ(harness.await_reply(harness.client()), Reply::status("Background saving started"));
  const Reply busy = Reply::error("ERR Background save already in progress");
  EXPECT_EQ(harness.await_reply(harness.client()), busy);
  EXPECT_EQ(harness.await_reply(harness.client()), busy);
  await_save_at_this_time();
  EXPECT_EQ(ask_redis("GET k"), Reply::bulk("v"));
}

TEST_F(SavingTest, RuleNeedsBothItsTimeAndItsChanges) {
  arrange("CONFIG SET save '10 2'");
  arrange("INCR n");
  harness.clock.advance(10s);
  take_turns();
  EXPECT_FALSE(std::filesystem::exists(dump_));
  arrange("INCR n");
  await_save_at_this_time();
  arrange("MSET n 3 m 3");
  take_turns();
  EXPECT_EQ(ask_redis("GET n"), Reply::bulk("2"));
}

TEST_F(SavingTest, RulesSaveAfterFlushallAndAtTheStop) {
  arrange("CONFIG SET save '1000 1000'");
  arrange("SET k v");
  harness.clock.advance(1s);
  arrange("FLUSHALL");
  await_save_at_this_time();
  EXPECT_EQ(ask_redis("DBSIZE"), Reply::integer(0));
  arrange("SET k last");
  stop_and_restart();
  EXPECT_EQ(ask_redis("GET k"), Reply::bulk("last"));
}

TEST_F(SavingTest, ShutdownSavesAsItIsTold) {
  for (const auto& [rules, line, saves] : {std::tuple{"1000 1000", "SHUTDOWN NOSAVE", false},
                                           {"", "SHUTDOWN", false},
                                           {"", "SHUTDOWN SAVE", true}}) {
    EXPECT_EQ(harness.run_words({"CONFIG", "SET", "save", rules}), Reply::ok());
    harness.client().send(line);
    stop_and_restart();
    EXPECT_EQ(std::filesystem::exists(dump_), saves) << line;
  }
}

TEST_F(SavingTest, FailedSaveKeepsTheOldFileAndTheServerUp) {
  arrange("SET k old");
  EXPECT_EQ(save(), Reply::ok());
  arrange("SET k new");
  fail_dump_writes();
  EXPECT_EQ(save(), Reply::error("ERR disk fault"));
  EXPECT_THAT(run("SHUTDOWN SAVE").text, HasSubstr("Errors trying to SHUTDOWN"));
  EXPECT_TRUE(run("DEBUG RELOAD").is_error());
  EXPECT_EQ(run("GET k"), Reply::bulk("new"));
  EXPECT_EQ(ask_redis("GET k"), Reply::bulk("old"));
}

TEST_F(SavingTest, DumpThatAnotherWroteMeanwhileIsKept) {
  write_file(dump_, "what Redis saved at its stop");
  EXPECT_EQ(save(), Reply::ok());
  arrange("SET k v");
  EXPECT_EQ(save(), Reply::ok());
  EXPECT_EQ(read_file(dump_ + ".kept.1"), "what Redis saved at its stop");
  EXPECT_FALSE(std::filesystem::exists(dump_ + ".kept.2"));
  EXPECT_EQ(ask_redis("GET k"), Reply::bulk("v"));
}

TEST_F(SavingTest, DumpIsKnownWhereverItsReplacementStops) {
  EXPECT_EQ(save(), Reply::ok());
  for (const char* name : {"/spillway.dumps", "/dump.rdb"}) {
    arrange("INCR n");
    harness.files.watch([name](FileOperation operation, const std::string& path) {
      if (operation == FileOperation::kRename && path.ends_with(name)) throw StorageError("fault");
    });
    EXPECT_TRUE(save().is_error());
    crash_and_restart();
  }
  EXPECT_EQ(run("GET n"), Reply::bulk("2"));
}

TEST_F(SavingTest, ReloadKeepsDataLargerThanMemoryAndTheLogGoesOnFromIt) {
  arrange(kShrinkMemory);
  fill("k", 3000, 1000);
  arrange("SADD set 1 2 word");
  arrange("SREM set word");
  EXPECT_EQ(run("DEBUG RELOAD"), Reply::ok());
  EXPECT_EQ(run("OBJECT ENCODING set"), Reply::bulk("intset"));
  arrange("SADD set 3");
  expect_filled("k", 3000, 1000);
  crash_and_restart();
  EXPECT_EQ(run("DBSIZE"), Reply::integer(3001));
  EXPECT_EQ(run("SCARD set"), Reply::integer(3));
}

}  // namespace
}  // namespace spillway
