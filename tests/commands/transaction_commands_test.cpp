#include "support/command_test.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

class TransactionTest : public CommandTest {
 protected:
  void run_elsewhere(std::string_view line) {
    const std::shared_ptr<TestClient> other = harness.connect();
    other->send(line);
    EXPECT_FALSE(harness.await_reply(*other).is_error());
  }

  Reply transact(const std::vector<std::string_view>& lines) {
    EXPECT_EQ(run("MULTI"), Reply::ok());
    for (const std::string_view line : lines) EXPECT_EQ(run(line), Reply::status("QUEUED"));
    return run("EXEC");
  }

  bool watch_holds() { return !transact({"PING"}).is_null; }
};
SPILLWAY_TEST_IN_EVERY_MODE(TransactionTest);

TEST_P(TransactionTest, ACommandThatFailsLeavesTheOthersToRun) {
  EXPECT_EQ(transact({"SET a x", "INCR a", "SELECT 1", "INCR b"}),
            Reply::array({Reply::ok(), Reply::error("ERR value is not an integer or out of range"),
                          Reply::ok(), Reply::integer(1)}));
  EXPECT_THAT(take_log(), ElementsAre("MULTI", "SET a x", "INCR b", "EXEC"));
  EXPECT_EQ(run("GET b"), Reply::bulk("1"));
}

TEST_P(TransactionTest, ACommandThatCannotBeQueuedSpoilsAll) {
  for (const char* faulty : {"NOSUCH", "GET", "SHUTDOWN"}) {
    run("MULTI");
    run("SET a 1");
    EXPECT_TRUE(run(faulty).is_error());
    EXPECT_EQ(run("EXEC"),
              Reply::error("EXECABORT Transaction discarded because of previous errors."));
  }
  EXPECT_EQ(run("EXISTS a"), Reply::integer(0));
}

TEST_P(TransactionTest, MisplacedCommandsAreRefused) {
  EXPECT_EQ(run("EXEC"), Reply::error("ERR EXEC without MULTI"));
  EXPECT_EQ(run("DISCARD"), Reply::error("ERR DISCARD without MULTI"));
  run("MULTI");
  EXPECT_EQ(run("MULTI"), Reply::error("ERR MULTI calls can not be nested"));
  EXPECT_EQ(run("WATCH a"), Reply::error("ERR WATCH inside MULTI is not allowed"));
  EXPECT_EQ(run("EXEC"), Reply::array({}));
  run("MULTI");
  EXPECT_EQ(run("EXEC now"), Reply::error("EXECABORT Transaction discarded because of: wrong "
                                          "number of arguments for 'exec' command"));
  EXPECT_EQ(run("PING"), Reply::status("PONG"));
  EXPECT_TRUE(transact({"SET a 1", "DEBUG SPILL"}).elements.at(1).is_error());
}

TEST_P(TransactionTest, AFlushInsideTakesOnlyWhatCameBefore) {
  run("SET old 1");
  EXPECT_EQ(transact({"SET early 1", "FLUSHDB", "SET late 1", "DBSIZE"}).elements.back(),
            Reply::integer(1));
  EXPECT_EQ(run("KEYS *"), Reply::bulks({"late"}));
}

TEST_P(TransactionTest, AWatchSeesEachKindOfChange) {
  for (const char* change : {"SET a 1", "DEL a", "EXPIRE a 99", "RENAME a b", "MOVE a 5", "FLUSHDB",
                             "FLUSHALL", "SWAPDB 0 7"}) {
    run("SET a 1");
    run("WATCH other a");
    run_elsewhere(change);
    EXPECT_FALSE(watch_holds()) << change;
    EXPECT_TRUE(watch_holds());
  }
  run("WATCH a");
  run_elsewhere("SWAPDB 0 7");
  EXPECT_FALSE(watch_holds());
}

TEST_P(TransactionTest, AWatchOverlooksWhatChangesNothing) {
  run("SET a 1");
  run("WATCH a missing");
  for (const char* line :
       {"GET a", "SETNX a 2", "DEL missing", "COPY a a DB 1", "SWAPDB 0 0", "DEBUG SPILL"}) {
    run_elsewhere(line);
  }
  EXPECT_TRUE(watch_holds());
  run("WATCH missing");
  run_elsewhere("FLUSHDB");
  EXPECT_TRUE(watch_holds());
}

TEST_P(TransactionTest, AWatchOverlooksTheWorkOfAStreamsGroups) {
  run("XADD s 1-1 f v");
  run("WATCH s");
  for (const char* line : {"XGROUP CREATE s g 0", "XREADGROUP GROUP g c STREAMS s >",
                           "XCLAIM s g d 0 1-1", "XACK s g 1-1"}) {
    run_elsewhere(line);
  }
  EXPECT_TRUE(watch_holds());
  run("WATCH s");
  run_elsewhere("XADD s 2-1 f v");
  EXPECT_FALSE(watch_holds());
}

TEST_P(TransactionTest, OnlyAnExpiryAfterTheWatchBreaksIt) {
  run("SET a 1 PX 10");
  run("WATCH a");
  advance(11ms);
  EXPECT_FALSE(watch_holds());
  run("WATCH a");
  EXPECT_TRUE(watch_holds());
}

TEST_P(TransactionTest, UnwatchAndDiscardForgetTheKeys) {
  run("WATCH a");
  run("SET a 1");
  run("UNWATCH");
  EXPECT_TRUE(watch_holds());
  run("WATCH a");
  run("MULTI");
  run("INCR a");
  EXPECT_EQ(run("DISCARD"), Reply::ok());
  EXPECT_EQ(run("INCR a"), Reply::integer(2));
  EXPECT_TRUE(watch_holds());
}

}  // namespace
}  // namespace spillway
