#include "stream_outline.h"
#include "support/command_test.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class StreamGroupTest : public CommandTest {
 protected:
  StreamGroupTest() {
    for (const char* line :
         {"XADD s 1 n 1", "XADD s 2 n 2", "XADD s 3 n 3", "XGROUP CREATE s g 0"}) {
      harness.run(line);
    }
    take_log();
  }

  std::string ask(std::string_view line) { return outline(run(line)); }
};
SPILLWAY_TEST_IN_EVERY_MODE(StreamGroupTest);

TEST_P(StreamGroupTest, DeliveriesAreLoggedWithTheirTimes) {
  EXPECT_EQ(ask("XREADGROUP GROUP g ann COUNT 2 STREAMS s >"), "[[s [[1-0 [n 1]] [2-0 [n 2]]]]]");
  EXPECT_THAT(
      take_log(),
      ElementsAre("MULTI", "XGROUP SETID s g 2-0 ENTRIESREAD 2",
                  "XCLAIM s g ann 0 1-0 2-0 TIME 1800000000000 RETRYCOUNT 1 FORCE JUSTID", "EXEC"));
  advance(40ms);
  EXPECT_EQ(ask("XACK s g 1 3"), "1");
  EXPECT_EQ(ask("XPENDING s g - + 9"), "[[2-0 ann 40 1]]");
  EXPECT_EQ(ask("XINFO GROUPS s"),
            "[[name g consumers 1 pending 1 last-delivered-id 2-0 entries-read 2 lag 1]]");
}

TEST_P(StreamGroupTest, AReadThatFindsNothingLogsOnlyANewConsumer) {
  run("XGROUP SETID s g $");
  take_log();
  EXPECT_EQ(ask("XREADGROUP GROUP g ann STREAMS s >"), "nil");
  EXPECT_THAT(take_log(), ElementsAre("XGROUP CREATECONSUMER s g ann"));
  advance(1s);
  EXPECT_EQ(ask("XREADGROUP GROUP g ann CLAIM 5 STREAMS s >"), "nil");
  EXPECT_THAT(take_log(), IsEmpty());
}

TEST_P(StreamGroupTest, ReadingHistoryCountsAsADeliveryAndShowsDeletedEntries) {
  run("XREADGROUP GROUP g ann COUNT 2 STREAMS s >");
  run("XDEL s 1");
  advance(10ms);
  EXPECT_EQ(ask("XREADGROUP GROUP g ann STREAMS s 0"), "[[s [[1-0 nil] [2-0 [n 2]]]]]");
  EXPECT_EQ(ask("XPENDING s g - + 9 ann"), "[[1-0 ann 10 1] [2-0 ann 0 2]]");
}

TEST_P(StreamGroupTest, OnlyIdleEntriesAreClaimedAndDeletedOnesAreDropped) {
  run("XREADGROUP GROUP g ann STREAMS s >");
  run("XDEL s 2");
  advance(99ms);
  EXPECT_EQ(ask("XCLAIM s g bob 100 1"), "[]");
  advance(1ms);
  EXPECT_EQ(ask("XAUTOCLAIM s g bob 100 - COUNT 2"), "[3-0 [[1-0 [n 1]]] [2-0]]");
  EXPECT_EQ(ask("XCLAIM s g cy 100 1 3 JUSTID"), "[3-0]");
  EXPECT_EQ(ask("XPENDING s g"), "[2 1-0 3-0 [[bob 1] [cy 1]]]");
  EXPECT_EQ(ask("XGROUP DELCONSUMER s g bob"), "1");
  EXPECT_EQ(ask("XPENDING s g - + 9"), "[[3-0 cy 0 1]]");
}

TEST_P(StreamGroupTest, ReleasedEntriesAreClaimedFirstInTheOrderOfTheirRelease) {
  run("XREADGROUP GROUP g ann STREAMS s >");
  EXPECT_EQ(ask("XNACK s g SILENT IDS 3 3 2 9"), "2");
  EXPECT_EQ(ask("XPENDING s g - + 9"), "[[1-0 ann 0 1] [2-0  -1 0] [3-0  -1 0]]");
  advance(5ms);
  EXPECT_EQ(ask("XREADGROUP GROUP g bob CLAIM 0 STREAMS s >"),
            "[[s [[3-0 [n 3] 1800000000005 0] [2-0 [n 2] 1800000000005 0] [1-0 [n 1] 5 1]]]]");
}

TEST_P(StreamGroupTest, ACountTooLargeToLogBecomesUnknown) {
  run("XSETID s 3 ENTRIESADDED 9223372036854775807");
  run("XADD s 4 n 4");
  run("XREADGROUP GROUP g ann NOACK STREAMS s >");
  EXPECT_THAT(take_log(), testing::Contains("XGROUP SETID s g 4-0 ENTRIESREAD -1"));
}

TEST_P(StreamGroupTest, AGroupOfTheSameNameStartsAfresh) {
  run("XREADGROUP GROUP g ann STREAMS s >");
  EXPECT_EQ(ask("XGROUP DESTROY s g"), "1");
  EXPECT_EQ(ask("XGROUP CREATE s g $"), "OK");
  EXPECT_EQ(ask("XGROUP CREATE s g $"), "BUSYGROUP Consumer Group name already exists");
  EXPECT_EQ(ask("XINFO CONSUMERS s g"), "[]");
  EXPECT_EQ(ask("XPENDING s g"), "[0 nil nil nil]");
}

}  // namespace
}  // namespace spillway
