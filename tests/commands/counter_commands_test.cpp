#include "conversation.h"

namespace spillway {
namespace {

class CounterTest : public CommandTest {};
SPILLWAY_TEST_IN_EVERY_MODE(CounterTest);

TEST_P(CounterTest, CounterStartsAtZeroAndKeepsItsExpiry) {
  EXPECT_EQ(run("INCR hits"), Reply::integer(1));
  run("EXPIRE hits 100");
  EXPECT_EQ(run("INCRBY hits 10"), Reply::integer(11));
  EXPECT_EQ(run("DECR hits"), Reply::integer(10));
  EXPECT_EQ(run("DECRBY hits 15"), Reply::integer(-5));
  EXPECT_EQ(run("TTL hits"), Reply::integer(100));
}

TEST_P(CounterTest, ExpiredCounterStartsAgain) {
  run("SET hits 41 PX 10");
  advance(11ms);
  EXPECT_EQ(run("INCR hits"), Reply::integer(1));
  EXPECT_EQ(run("TTL hits"), Reply::integer(-1));
}

TEST_P(CounterTest, OverflowChangesNothing) {
  run("SET hits 9223372036854775807");
  EXPECT_EQ(run("INCR hits"), Reply::error("ERR increment or decrement would overflow"));
  EXPECT_EQ(run("DECRBY hits -9223372036854775808"), Reply::error("ERR decrement would overflow"));
  EXPECT_THAT(take_log(), ElementsAre("SET hits 9223372036854775807"));
}

TEST_P(CounterTest, OnlyAPlainIntegerCounts) {
  for (const std::string text : {"", " 1", "01", "+1", "1.0"}) {
    run_words({"SET", "hits", text});
    EXPECT_EQ(run("INCR hits"), kNotInteger) << text;
  }
}

TEST_P(CounterTest, IncrbyfloatLogsItsResult) {
  EXPECT_EQ(run("INCRBYFLOAT level 0.1"), Reply::bulk("0.1"));
  EXPECT_EQ(run("INCRBYFLOAT level 2e-1"), Reply::bulk("0.3"));
  EXPECT_EQ(run("INCRBYFLOAT level inf"),
            Reply::error("ERR increment would produce NaN or Infinity"));
  EXPECT_EQ(run("INCRBYFLOAT level nan"), Reply::error("ERR value is not a valid float"));
  EXPECT_THAT(take_log(), ElementsAre("SET level 0.1 KEEPTTL", "SET level 0.3 KEEPTTL"));
}

TEST_P(CounterTest, IncrexRepliesWithTheValueAndTheStep) {
  EXPECT_EQ(run("INCREX quota"), integers({1, 1}));
  EXPECT_EQ(run("INCREX quota BYINT -3"), integers({-2, -3}));
  EXPECT_EQ(run("INCREX quota BYFLOAT 0.5"), Reply::bulks({"-1.5", "0.5"}));
  run("HELLO 3");
  EXPECT_EQ(run("INCREX quota BYFLOAT 2"), Reply::array({Reply::real("0.5"), Reply::real("2")}));
}

TEST_P(CounterTest, IncrexOutOfBoundsChangesNothing) {
  EXPECT_EQ(run("INCREX quota UBOUND 0"), integers({0, 0}));
  run("SET quota 9223372036854775807");
  EXPECT_EQ(run("INCREX quota EX 10"), integers({9223372036854775807, 0}));
  EXPECT_THAT(take_log(), ElementsAre("SET quota 9223372036854775807"));
}

TEST_P(CounterTest, IncrexSaturatesAtItsBounds) {
  EXPECT_EQ(run("INCREX quota BYINT 7 UBOUND 5 SATURATE"), integers({5, 5}));
  EXPECT_EQ(run("INCREX quota LBOUND 100 SATURATE"), integers({100, 95}));
  EXPECT_EQ(run("INCREX quota BYFLOAT -200 LBOUND 0.5 SATURATE"), Reply::bulks({"0.5", "-99.5"}));
  run("SET quota 9223372036854775806");
  EXPECT_EQ(run("INCREX quota BYINT 5 SATURATE"), integers({9223372036854775807, 1}));
  EXPECT_EQ(run("INCREX quota UBOUND -10 SATURATE"),
            Reply::error("ERR applied increment would overflow"));
}

TEST_P(CounterTest, IncrexWithEnxSetsOnlyTheFirstExpiry) {
  run("INCREX quota EX 10 ENX");
  run("INCREX quota EX 99 ENX");
  EXPECT_EQ(run("TTL quota"), Reply::integer(10));
  run("INCREX quota PERSIST");
  EXPECT_EQ(run("INCREX quota PXAT 1"), integers({4, 1}));
  EXPECT_THAT(take_log(), ElementsAre("SET quota 1 PXAT 1800000010000", "SET quota 2 KEEPTTL",
                                      "SET quota 3", "DEL quota"));
}

TEST_P(CounterTest, IncrexNamesTheOptionAtFault) {
  EXPECT_EQ(run("INCREX quota BYINT 1.5 NEVER"),
            Reply::error("ERR Increment is not an integer or out of range"));
  EXPECT_EQ(run("INCREX quota BYFLOAT inf"),
            Reply::error("ERR BYFLOAT increment cannot be Infinity"));
  EXPECT_EQ(run("INCREX quota LBOUND 0.5"),
            Reply::error("ERR LBOUND is not an integer or out of range"));
  EXPECT_EQ(run("INCREX quota UBOUND x BYFLOAT 1"),
            Reply::error("ERR UBOUND is not a valid float"));
  EXPECT_EQ(run("INCREX quota LBOUND 2 UBOUND 1 ENX"),
            Reply::error("ERR LBOUND can't be greater than UBOUND"));
  EXPECT_EQ(run("INCREX quota ENX"), Reply::error("ERR ENX flag requires an expiration"));
  EXPECT_EQ(run("INCREX quota ENX PERSIST"), kSyntaxError);
  EXPECT_EQ(run("INCREX quota BYINT 1 BYFLOAT 1"), kSyntaxError);
  EXPECT_EQ(run("INCREX quota EX 1 EX 1"), kSyntaxError);
}

}  // namespace
}  // namespace spillway
