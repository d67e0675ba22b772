#include "conversation.h"

namespace spillway {
namespace {

class LcsTest : public CommandTest {};
SPILLWAY_TEST_IN_EVERY_MODE(LcsTest);

TEST_P(LcsTest, FindsTheSubsequenceOrItsLength) {
  run("MSET old spillway new 'still away'");
  EXPECT_EQ(run("LCS old new"), Reply::bulk("sillway"));
  EXPECT_EQ(run("LCS old new LEN"), Reply::integer(7));
  EXPECT_EQ(run("LCS old missing"), Reply::bulk(""));
}

TEST_P(LcsTest, ListsLongEnoughRunsFromTheEnd) {
  run("MSET old spillway new 'still away'");
  const Reply way = Reply::array({integers({5, 7}), integers({7, 9}), Reply::integer(3)});
  const Reply ill = Reply::array({integers({2, 4}), integers({2, 4}), Reply::integer(3)});
  EXPECT_EQ(run("LCS old new IDX MINMATCHLEN 2 WITHMATCHLEN"),
            Reply::array({Reply::bulk("matches"), Reply::array({way, ill}), Reply::bulk("len"),
                          Reply::integer(7)}));
  run("HELLO 3");
  EXPECT_EQ(run("LCS old new IDX MINMATCHLEN 4"),
            Reply::map(
                {Reply::bulk("matches"), Reply::array({}), Reply::bulk("len"), Reply::integer(7)}));
}

TEST_P(LcsTest, RefusesBadOptions) {
  EXPECT_EQ(run("LCS a b LEN IDX"),
            Reply::error("ERR If you want both the length and indexes, please just use IDX."));
  EXPECT_EQ(run("LCS a b MINMATCHLEN few"), kNotInteger);
  EXPECT_EQ(run("LCS a b MINMATCHLEN"), kSyntaxError);
}

TEST_P(LcsTest, TableIsBoundedAsInRedis) {
  run("CONFIG SET proto-max-bulk-len 1mb");
  run("SETRANGE a 510 x");
  EXPECT_EQ(run("LCS a a LEN"), Reply::integer(511));
  run("APPEND a x");
  EXPECT_EQ(
      run("LCS a a LEN"),
      Reply::error("ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len"));
}

}  // namespace
}  // namespace spillway
