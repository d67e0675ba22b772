#include "stream_outline.h"
#include "support/command_test.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class StreamTest : public CommandTest {
 protected:
  std::string ask(std::string_view line) { return outline(run(line)); }

  // Entries 1-0 and up, in one transaction so that it restarts once.
  void fill(int count) {
    run("MULTI");
    for (int id = 1; id <= count; ++id) {
      run_words({"XADD", "s", std::to_string(id), "n", std::string(20, 'v')});
    }
    run("EXEC");
    take_log();
  }
};
SPILLWAY_TEST_IN_EVERY_MODE(StreamTest);

TEST_P(StreamTest, IdsFollowTheClockAndNeverGoBack) {
  EXPECT_EQ(ask("XADD s * a 1"), "1800000000000-0");
  EXPECT_EQ(ask("XADD s * a 2"), "1800000000000-1");
  EXPECT_EQ(ask("XADD s 1900000000000-* a 3"), "1900000000000-0");
  EXPECT_EQ(ask("XADD s * a 4"), "1900000000000-1");
  EXPECT_THAT(ask("XADD s 5 a 5"), HasSubstr("equal or smaller"));
  EXPECT_THAT(take_log(), ElementsAre("XADD s 1800000000000-0 a 1", "XADD s 1800000000000-1 a 2",
                                      "XADD s 1900000000000-0 a 3", "XADD s 1900000000000-1 a 4"));
}

TEST_P(StreamTest, EntriesKeepTheirFieldsWhenTheOneThatNamedThemIsGone) {
  run("XADD s 1 a 1 b 2");
  run("XADD s 2 c 3");
  run("XADD s 3 a 4 b 5");
  EXPECT_EQ(ask("XDEL s 1 9"), "1");
  EXPECT_EQ(ask("XRANGE s - +"), "[[2-0 [c 3]] [3-0 [a 4 b 5]]]");
  EXPECT_EQ(ask("XREVRANGE s + (2 COUNT 5"), "[[3-0 [a 4 b 5]]]");
  EXPECT_EQ(ask("XREAD STREAMS s missing + 0"), "[[s [[3-0 [a 4 b 5]]]]]");
}

TEST_P(StreamTest, AnEmptiedStreamStaysAndRemembersItsLastId) {
  EXPECT_EQ(ask("XADD s MAXLEN 0 7 a 1"), "7-0");
  EXPECT_THAT(take_log(), ElementsAre("XADD s MAXLEN 0 7-0 a 1"));
  EXPECT_EQ(ask("XLEN s"), "0");
  EXPECT_EQ(ask("TYPE s"), "stream");
  EXPECT_EQ(ask("XADD s 7-* a 1"), "7-1");
  EXPECT_EQ(ask("XADD other NOMKSTREAM * a 1"), "nil");
}

TEST_P(StreamTest, ApproximateTrimmingTakesWholeNodesAndIsLoggedExactly) {
  fill(450);
  EXPECT_EQ(ask("XTRIM s MAXLEN ~ 351"), "0");
  EXPECT_EQ(ask("XTRIM s MAXLEN ~ 0 LIMIT 150"), "100");
  EXPECT_EQ(ask("XTRIM s MINID ~ 250"), "100");
  EXPECT_EQ(ask("XTRIM s MINID 250"), "49");
  EXPECT_THAT(take_log(),
              ElementsAre("XTRIM s MAXLEN 350", "XTRIM s MAXLEN 250", "XTRIM s MAXLEN 201"));
  EXPECT_EQ(ask("XRANGE s - + COUNT 1"), "[[250-0 [n vvvvvvvvvvvvvvvvvvvv]]]");
}

TEST_P(StreamTest, TrimmingAckedEntriesSparesWhatAGroupStillWants) {
  fill(4);
  run("XGROUP CREATE s g 0");
  run("XREADGROUP GROUP g ann COUNT 3 STREAMS s >");
  run("XACK s g 2");
  take_log();
  EXPECT_EQ(ask("XTRIM s MAXLEN 0 ACKED"), "1");
  EXPECT_THAT(take_log(), ElementsAre("XTRIM s MINID 2-1 ACKED"));
  EXPECT_EQ(ask("XDELEX s ACKED IDS 3 1 2 4"), "[2 -1 2]");
  EXPECT_EQ(ask("XACKDEL s g ACKED IDS 2 1 4"), "[1 -1]");
  EXPECT_EQ(ask("XDELEX s DELREF IDS 1 3"), "[1]");
  EXPECT_EQ(ask("XPENDING s g"), "[0 nil nil nil]");
}

TEST_P(StreamTest, ARetryGetsItsFirstIdUntilTheTokenExpires) {
  EXPECT_EQ(ask("XADD s IDMP p t * a 1"), "1800000000000-0");
  EXPECT_THAT(take_log(), ElementsAre("MULTI", "XADD s 1800000000000-0 a 1",
                                      "XCFGSET s IDMP-DURATION 100 IDMP-MAXSIZE 100",
                                      "XIDMPRECORD s p t 1800000000000-0", "EXEC"));
  advance(99s);
  EXPECT_EQ(ask("XADD s IDMP p t * a 2"), "1800000000000-0");
  EXPECT_THAT(take_log(), IsEmpty());
  advance(1s);
  EXPECT_THAT(ask("XINFO STREAM s"), HasSubstr("pids-tracked 0 iids-tracked 0"));
  EXPECT_EQ(ask("XADD s IDMP p t * a 3"), "1800000100000-0");
  EXPECT_EQ(ask("XLEN s"), "2");
}

TEST_P(StreamTest, EachProducerKeepsItsNewestTokens) {
  run("XADD s 1 a 0");
  EXPECT_EQ(ask("XCFGSET s IDMP-MAXSIZE 1"), "OK");
  EXPECT_EQ(ask("XADD s IDMPAUTO p * a 1 b 2"), "1800000000000-0");
  EXPECT_EQ(ask("XADD s IDMPAUTO q * a 1 b 2"), "1800000000000-1");
  EXPECT_EQ(ask("XADD s IDMPAUTO p * b 2 a 1"), "1800000000000-0");
  EXPECT_EQ(ask("XADD s IDMPAUTO p * a 9"), "1800000000000-2");
  EXPECT_EQ(ask("XADD s IDMPAUTO p * a 1 b 2"), "1800000000000-3");
}

TEST_P(StreamTest, AutomaticTokensAreThoseOfRedis) {
  run("XADD s 1800000000000 x y");
  run(R"(XIDMPRECORD s p "\x43\x14\xc0\xc5\xbf\x8c\xc5\xa3\xc7\x72\xaa\xdc\x6d\x89\x72\x16" )"
      "1800000000000");
  EXPECT_EQ(ask("XADD s IDMPAUTO p * a 2 b 3"), "1800000000000-0");
}

}  // namespace
}  // namespace spillway
