#include "conversation.h"

namespace spillway {
namespace {

class DatabaseTest : public CommandTest {};
SPILLWAY_TEST_IN_EVERY_MODE(DatabaseTest);

TEST_P(DatabaseTest, DbsizeCountsAnOverwrittenKeyOnce) {
  run("MSET a 1 b 1");
  run("MSET b 2 c 2");
  EXPECT_EQ(run("DBSIZE"), Reply::integer(3));
}

TEST_P(DatabaseTest, FlushdbEmptiesOneDatabaseAndFlushallEvery) {
  run("SET a 1");
  run("COPY a a DB 15");
  EXPECT_EQ(run("FLUSHDB ASYNC"), Reply::ok());
  EXPECT_EQ(run("GET a"), Reply::null());
  run("SELECT 15");
  EXPECT_EQ(run("DBSIZE"), Reply::integer(1));
  run("SELECT 0");
  EXPECT_EQ(run("FLUSHALL SYNC"), Reply::ok());
  run("SELECT 15");
  EXPECT_EQ(run("DBSIZE"), Reply::integer(0));
}

TEST_P(DatabaseTest, BadFlushModeDeletesNothing) {
  run("SET a 1");
  EXPECT_EQ(run("FLUSHDB NOW"), kSyntaxError);
  EXPECT_EQ(run("FLUSHALL SYNC SYNC"), kSyntaxError);
  EXPECT_EQ(run("DBSIZE"), Reply::integer(1));
}

TEST_P(DatabaseTest, SwapdbExchangesContents) {
  run("SET a 1");
  EXPECT_EQ(run("SWAPDB 0 0"), Reply::ok());
  EXPECT_EQ(run("SWAPDB 0 1"), Reply::ok());
  EXPECT_EQ(run("GET a"), Reply::null());
  run("SELECT 1");
  EXPECT_EQ(run("GET a"), Reply::bulk("1"));
  EXPECT_THAT(take_log(), ElementsAre("SET a 1", "SWAPDB 0 1"));
}

TEST_P(DatabaseTest, SwapdbReadsBothNumbersBeforeCheckingTheirRange) {
  EXPECT_EQ(run("SWAPDB a b"), Reply::error("ERR invalid first DB index"));
  EXPECT_EQ(run("SWAPDB 16 b"), Reply::error("ERR invalid second DB index"));
  EXPECT_EQ(run("SWAPDB 0 16"), Reply::error("ERR DB index is out of range"));
}

}  // namespace
}  // namespace spillway
