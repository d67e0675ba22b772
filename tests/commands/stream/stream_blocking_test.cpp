#include "stream_outline.h"
#include "support/command_test.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;

class StreamBlockingTest : public testing::Test {
 protected:
  StreamBlockingTest() { harness.run("XGROUP CREATE s g $ MKSTREAM"); }

  std::shared_ptr<TestClient> block(std::string_view line) {
    std::shared_ptr<TestClient> client = harness.connect();
    client->send(line);
    harness.run("PING");
    EXPECT_TRUE(client->received.empty());
    return client;
  }
  std::string answer(const std::shared_ptr<TestClient>& client) {
    return outline(harness.await_reply(*client));
  }

  EngineHarness harness;
};

TEST_F(StreamBlockingTest, EveryReaderGetsWhatIsAddedAfterItBlocked) {
  harness.run("XADD s 1 n 1");
  const auto first = block("XREAD BLOCK 0 STREAMS missing s $ $");
  const auto second = block("XREAD BLOCK 0 STREAMS s 1");
  harness.run("XADD s 2 n 2");
  EXPECT_EQ(answer(first), "[[s [[2-0 [n 2]]]]]");
  EXPECT_EQ(answer(second), "[[s [[2-0 [n 2]]]]]");
}

TEST_F(StreamBlockingTest, ConsumersOfOneGroupAreServedInTurn) {
  const auto ann = block("XREADGROUP GROUP g ann BLOCK 0 STREAMS s >");
  const auto bob = block("XREADGROUP GROUP g bob BLOCK 0 STREAMS s >");
  harness.run("XADD s 1 n 1");
  harness.run("XADD s 2 n 2");
  EXPECT_EQ(answer(ann), "[[s [[1-0 [n 1]]]]]");
  EXPECT_EQ(answer(bob), "[[s [[2-0 [n 2]]]]]");
}

TEST_F(StreamBlockingTest, AConsumerIsToldWhenItsStreamGoes) {
  const auto ann = block("XREADGROUP GROUP g ann BLOCK 0 STREAMS s >");
  harness.run("DEL s");
  EXPECT_EQ(answer(ann),
            "NOGROUP No such key 's' or consumer group 'g' in XREADGROUP with GROUP option");
}

TEST_F(StreamBlockingTest, AReadTimesOut) {
  const auto reader = block("XREAD BLOCK 50 STREAMS s $");
  harness.clock.advance(51ms);
  EXPECT_EQ(answer(reader), "nil");
}

TEST_F(StreamBlockingTest, AConsumerThatClaimsWakesWhenAnEntryHasBeenIdleLongEnough) {
  const auto ann = block("XREADGROUP GROUP g ann BLOCK 0 STREAMS s >");
  const auto bob = block("XREADGROUP GROUP g bob BLOCK 0 CLAIM 1000 STREAMS s >");
  harness.run("XADD s 1 n 1");
  EXPECT_EQ(answer(ann), "[[s [[1-0 [n 1]]]]]");
  harness.clock.advance(1001ms);
  EXPECT_EQ(answer(bob), "[[s [[1-0 [n 1] 1001 1]]]]");
}

TEST_F(StreamBlockingTest, AReleasedEntryWakesAConsumerThatClaims) {
  harness.run("XADD s 1 n 1");
  harness.run("XREADGROUP GROUP g ann STREAMS s >");
  const auto bob = block("XREADGROUP GROUP g bob BLOCK 0 CLAIM 1000 STREAMS s >");
  harness.run("XNACK s g FAIL IDS 1 1");
  EXPECT_EQ(answer(bob), "[[s [[1-0 [n 1] 1800000000000 1]]]]");
}

}  // namespace
}  // namespace spillway
