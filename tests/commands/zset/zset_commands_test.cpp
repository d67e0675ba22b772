#include <string>
#include <vector>

#include "../conversation.h"

namespace spillway {
namespace {

class ZsetTest : public CommandTest {
 protected:
  // Member "m7" scores 7, and so on.
  void add_numbered(const std::string& key, int count) {
    std::vector<std::string> words = {"ZADD", key};
    for (int number = 0; number < count; ++number) {
      words.insert(words.end(), {std::to_string(number), "m" + std::to_string(number)});
    }
    ASSERT_EQ(run_words(words), Reply::integer(count));
  }
};
SPILLWAY_TEST_IN_EVERY_MODE(ZsetTest);

TEST_P(ZsetTest, MembersSortByScoreAndThenByBytes) {
  EXPECT_EQ(run("ZADD board 2 b 2 a -inf z 1.5 c"), Reply::integer(4));
  EXPECT_EQ(run("ZINCRBY board 1 c"), Reply::bulk("2.5"));
  EXPECT_EQ(run("ZRANGE board 0 -1"), Reply::bulks({"z", "a", "b", "c"}));
  EXPECT_EQ(run("ZMSCORE board z y"), Reply::array({Reply::bulk("-inf"), Reply::null()}));
  EXPECT_EQ(run("ZREVRANK board b WITHSCORE"), Reply::array({Reply::integer(1), Reply::bulk("2")}));
  EXPECT_EQ(run("ZSCAN board 0 MATCH c").elements.at(1), Reply::bulks({"c", "2.5"}));
  EXPECT_EQ(run("ZRANDMEMBER board 9"), Reply::bulks({"c", "b", "a", "z"}));
  run("HELLO 3");
  EXPECT_EQ(run("ZREVRANGE board 0 0 WITHSCORES"),
            Reply::array({Reply::array({Reply::bulk("c"), Reply::real("2.5")})}));
  EXPECT_EQ(run("ZREM board a b c z y"), Reply::integer(4));
  EXPECT_EQ(run("EXISTS board"), Reply::integer(0));
}

TEST_P(ZsetTest, WriteThatChangesNothingIsNotLogged) {
  run("ZADD board 5 a inf b");
  EXPECT_EQ(run("ZADD board CH 5 a"), Reply::integer(0));
  EXPECT_EQ(run("ZADD board GT INCR -1 a"), Reply::null());
  EXPECT_EQ(run("ZADD other XX 1 a"), Reply::integer(0));
  EXPECT_EQ(run("ZADD board 1 c one d"), Reply::error("ERR value is not a valid float"));
  EXPECT_EQ(run("ZINCRBY board -inf b"), Reply::error("ERR resulting score is not a number (NaN)"));
  EXPECT_EQ(run("ZREMRANGEBYSCORE board (5 9"), Reply::integer(0));
  EXPECT_EQ(run("ZINTERSTORE other 2 board missing"), Reply::integer(0));
  EXPECT_THAT(take_log(), ElementsAre("ZADD board 5 a inf b"));
}

TEST_P(ZsetTest, EncodingFollowsTheLimitsAndOnlyAStoreTakesItBack) {
  add_numbered("board", 128);
  EXPECT_EQ(run("OBJECT ENCODING board"), Reply::bulk("listpack"));
  run("ZADD board 0.5 new");
  run("ZPOPMAX board 127");
  EXPECT_EQ(run("OBJECT ENCODING board"), Reply::bulk("skiplist"));
  EXPECT_EQ(run("ZRANK board new"), Reply::integer(1));
  EXPECT_EQ(run("ZRANGESTORE board board 0 -1"), Reply::integer(2));
  EXPECT_EQ(run("OBJECT ENCODING board"), Reply::bulk("listpack"));
}

TEST_P(ZsetTest, RangesOfALargeSetStayWithinItsScoreIndex) {
  add_numbered("board", 3000);
  EXPECT_EQ(run("ZCOUNT board (10 2000"), Reply::integer(1990));
  EXPECT_EQ(run("ZRANGE board 1 -inf BYSCORE REV"), Reply::bulks({"m1", "m0"}));
  EXPECT_EQ(run("ZRANGEBYSCORE board 5 +inf LIMIT 2000 2"), Reply::bulks({"m2005", "m2006"}));
  EXPECT_EQ(run("ZREMRANGEBYRANK board 1 -3"), Reply::integer(2997));
  EXPECT_EQ(run("ZSCORE board m1"), Reply::null());
  EXPECT_EQ(run("ZRANGE board 0 -1"), Reply::bulks({"m0", "m2998", "m2999"}));
}

TEST_P(ZsetTest, RangeByMemberIsLoggedAsItsRanks) {
  run("ZADD words 0 a 0 b 0 ba 0 c");
  take_log();
  EXPECT_EQ(run("ZREVRANGEBYLEX words + (b"), Reply::bulks({"c", "ba"}));
  EXPECT_EQ(run("ZLEXCOUNT words - [b"), Reply::integer(2));
  EXPECT_EQ(run("ZRANGESTORE some words [b + BYLEX LIMIT 1 5"), Reply::integer(2));
  EXPECT_EQ(run("ZREMRANGEBYLEX words [b (c"), Reply::integer(2));
  EXPECT_THAT(take_log(), ElementsAre("ZRANGESTORE some words 2 3", "ZREMRANGEBYRANK words 1 2"));
}

TEST_P(ZsetTest, MembersThatRiseWithTheirScoresHaveRangesToo) {
  run("ZADD words 1 a 2 b 3 c");
  EXPECT_EQ(run("ZRANGEBYLEX words (a [c"), Reply::bulks({"b", "c"}));
  run_words({"ZADD", "words", "4", std::string(65, 'd')});
  EXPECT_EQ(run("ZRANGEBYLEX words (a [c"), Reply::bulks({"b", "c"}));
}

TEST_P(ZsetTest, AlgebraWeighsScoresAndTakesPlainSets) {
  run("ZADD left 1 a 2 b 3 c");
  run("SADD right b d");
  EXPECT_EQ(run("ZINTER 2 left right WEIGHTS 2 10 WITHSCORES"), Reply::bulks({"b", "14"}));
  EXPECT_EQ(run("ZUNION 2 left right AGGREGATE COUNT"), Reply::bulks({"a", "c", "d", "b"}));
  EXPECT_EQ(run("ZDIFF 2 left right"), Reply::bulks({"a", "c"}));
  EXPECT_EQ(run("ZDIFF 7 left no no no no no right"), Reply::bulks({"a", "c"}));
  EXPECT_EQ(run("ZINTERCARD 2 left left LIMIT 2"), Reply::integer(2));
  run("EXPIRE right 100");
  EXPECT_EQ(run("ZUNIONSTORE right 2 left right AGGREGATE MIN"), Reply::integer(4));
  EXPECT_EQ(run("ZRANGE right 0 -1"), Reply::bulks({"a", "b", "d", "c"}));
  EXPECT_EQ(run("TTL right"), Reply::integer(-1));
}

TEST_P(ZsetTest, PopsAreLoggedWithoutTheirChoiceOfKeys) {
  run("ZADD jobs 1 a 2 b 3 c");
  take_log();
  EXPECT_EQ(run("BZPOPMAX none jobs 0"), Reply::bulks({"jobs", "c", "3"}));
  EXPECT_EQ(run("BZMPOP 0 2 none jobs MIN COUNT 9"),
            Reply::array({Reply::bulk("jobs"),
                          Reply::array({Reply::bulks({"a", "1"}), Reply::bulks({"b", "2"})})}));
  EXPECT_EQ(run("ZMPOP 1 jobs MAX"), Reply::null_array());
  EXPECT_THAT(take_log(), ElementsAre("ZPOPMAX jobs", "ZPOPMIN jobs 2"));
}

TEST(ZsetMemoryTest, LargeRemovalFromASetBeyondMemoryKeepsTheRestAndItsExpiry) {
  EngineHarness harness("--maxmemory 32mb");
  const auto member = [](int number) { return std::to_string(number) + std::string(500, '.'); };
  for (int first = 0; first < 16'000; first += 1000) {
    std::vector<std::string> words = {"ZADD", "log"};
    for (int number = first; number < first + 1000; ++number) {
      words.insert(words.end(), {std::to_string(number / 2), member(number)});
    }
    harness.run_words(words);
  }
  harness.run("EXPIRE log 100");
  EXPECT_EQ(harness.run("ZREMRANGEBYRANK log 1001 15000"), Reply::integer(14'000));
  EXPECT_EQ(harness.run("ZCARD log"), Reply::integer(2000));
  EXPECT_EQ(harness.run("ZCOUNT log 500 7500"), Reply::integer(2));
  EXPECT_EQ(harness.run("ZINTERCARD 2 log log"), Reply::integer(2000));
  EXPECT_EQ(harness.run_words({"ZRANK", "log", member(15'999)}), Reply::integer(1999));
  EXPECT_EQ(harness.run_words({"ZSCORE", "log", member(5000)}), Reply::null());
  EXPECT_EQ(harness.run("TTL log"), Reply::integer(100));
}

TEST(ZsetBlockingTest, ClientsAreServedInTheOrderInWhichTheyBlocked) {
  EngineHarness harness;
  const auto first = harness.connect();
  const auto second = harness.connect();
  const auto third = harness.connect();
  first->send("BZPOPMAX other jobs 0");
  second->send("BZPOPMIN jobs 0");
  third->send("BZMPOP 5 1 jobs MIN");
  EXPECT_EQ(harness.run("ZADD jobs 1 a 2 b"), Reply::integer(2));
  EXPECT_EQ(harness.await_reply(*first), Reply::bulks({"jobs", "b", "2"}));
  EXPECT_EQ(harness.await_reply(*second), Reply::bulks({"jobs", "a", "1"}));
  harness.clock.advance(6s);
  EXPECT_EQ(harness.await_reply(*third), Reply::null_array());
}

}  // namespace
}  // namespace spillway
