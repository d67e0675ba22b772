#include <string>
#include <vector>

#include "../conversation.h"

namespace spillway {
namespace {

class SortTest : public CommandTest {};
SPILLWAY_TEST_IN_EVERY_MODE(SortTest);

TEST_P(SortTest, EqualNumbersAreOrderedByTheirText) {
  run("RPUSH ids 10 1.0 -inf 2 1");
  EXPECT_EQ(run("SORT_RO ids"), Reply::bulks({"-inf", "1", "1.0", "2", "10"}));
  EXPECT_EQ(run("SORT_RO ids DESC LIMIT 1 3"), Reply::bulks({"2", "1.0", "1"}));
  EXPECT_EQ(run("SORT_RO ids ALPHA LIMIT 2 -1"), Reply::bulks({"1.0", "10", "2"}));
  EXPECT_EQ(run("SORT_RO ids LIMIT 5 1"), Reply::array({}));
  EXPECT_EQ(run("SORT_RO ids STORE copy"), kSyntaxError);
}

TEST_P(SortTest, DescendingTextIsAscendingTextReversed) {
  using namespace std::string_literals;
  const std::vector<std::string> descending = {"\xff", "a\1", "a\0\0"s, "a\0"s, "a", "\0"s, ""};
  std::vector<std::string> words = {"SADD", "names"};
  words.insert(words.end(), descending.rbegin(), descending.rend());
  run_words(words);
  EXPECT_EQ(run("SORT_RO names ALPHA DESC").texts(), descending);
}

TEST_P(SortTest, PatternsReadStringsAndFields) {
  run("SADD ids a b c");
  run("MSET rank:a 5 rank:b -1");
  run("HSET user:b name Bo");
  EXPECT_EQ(run("SORT_RO ids BY rank:*"), Reply::bulks({"b", "c", "a"}));
  EXPECT_EQ(run("SORT_RO ids BY user:*->name ALPHA DESC LIMIT 0 1 GET # GET user:* GET rank:*"),
            Reply::array({Reply::bulk("b"), Reply::null(), Reply::bulk("-1")}));
}

TEST_P(SortTest, PatternReadsAChunkedStringWhole) {
  run("RPUSH ids 1");
  run("SETRANGE text:1 100000 end");
  EXPECT_EQ(run("SORT_RO ids GET text:*"), Reply::bulks({std::string(100'000, '\0') + "end"}));
}

TEST_P(SortTest, ConstantPatternKeepsTheOwnOrder) {
  run("ZADD scores 1 c 2 a 3 b");
  run("RPUSH jobs c a b");
  for (const std::string key : {"scores", "jobs"}) {
    EXPECT_EQ(run("SORT_RO " + key + " BY nosort"), Reply::bulks({"c", "a", "b"}));
    EXPECT_EQ(run("SORT_RO " + key + " BY nosort DESC LIMIT 1 5"), Reply::bulks({"a", "c"}));
  }
}

TEST_P(SortTest, StoreReplacesOrDeletesItsKeyUnlessItFails) {
  run("SADD ids b a");
  run("SET out old EX 100");
  take_log();
  EXPECT_EQ(run("SORT ids STORE out"),
            Reply::error("ERR One or more scores can't be converted into double"));
  EXPECT_EQ(run("SORT ids BY nosort GET # GET none:* STORE out"), Reply::integer(4));
  EXPECT_EQ(run("LRANGE out 0 -1"), Reply::bulks({"a", "", "b", ""}));
  EXPECT_EQ(run("TTL out"), Reply::integer(-1));
  EXPECT_EQ(run("SORT none STORE out"), Reply::integer(0));
  EXPECT_THAT(take_log(), ElementsAre("SORT ids BY nosort GET # GET none:* STORE out", "DEL out"));
}

TEST_P(SortTest, StoreLogsItsResultIfRedisCouldBreakATieOtherwise) {
  run("RPUSH ids a b b c");
  run("MSET name:a x name:b y name:c y");
  take_log();
  run("SORT ids BY name:* ALPHA LIMIT 0 1 STORE out");
  EXPECT_THAT(take_log(), ElementsAre("SORT ids BY name:* ALPHA LIMIT 0 1 STORE out"));
  run("SORT ids BY name:* ALPHA LIMIT 0 2 STORE out");
  EXPECT_THAT(take_log(), ElementsAre("MULTI", "DEL out", "RPUSH out a b", "EXEC"));
}

TEST_P(SortTest, WeightThatHasExpiredIsDeletedFirstInTheLog) {
  run("RPUSH ids a b");
  run("SET rank:a 1 PX 10");
  advance(11ms);
  take_log();
  run("SORT ids BY rank:* DESC STORE ids");
  EXPECT_EQ(run("LRANGE ids 0 -1"), Reply::bulks({"b", "a"}));
  EXPECT_THAT(take_log(),
              ElementsAre("MULTI", "DEL rank:a", "SORT ids BY rank:* DESC STORE ids", "EXEC"));
}

TEST_P(SortTest, LongListIsSortedWhole) {
  std::vector<std::string> words = {"RPUSH", "ids"};
  std::vector<std::string> sorted;
  for (int index = 0; index < 10'000; ++index) {
    words.push_back(std::to_string(index * 7 % 10'000));
    sorted.push_back(std::to_string(index));
  }
  run_words(words);
  EXPECT_EQ(run("SORT ids STORE ids"), Reply::integer(10'000));
  EXPECT_EQ(run("LRANGE ids 0 -1").texts(), sorted);
}

}  // namespace
}  // namespace spillway
