#include <memory>
#include <string_view>

#include "../conversation.h"
#include "commands/errors.h"

namespace spillway {
namespace {

class ListBlockingTest : public CommandTest {
 protected:
  using Waiter = std::shared_ptr<TestClient>;

  Waiter block(std::string_view line) {
    Waiter waiter = harness.connect();
    const std::int64_t blocked = blocked_clients();
    waiter->send(line);
    harness.run_until([&] { return blocked_clients() > blocked; });
    return waiter;
  }
  Reply reply_to(const Waiter& waiter) { return harness.await_reply(*waiter); }
  std::int64_t blocked_clients() {
    return std::stoll(harness.run("INFO clients").field("blocked_clients"));
  }
};
INSTANTIATE_TEST_SUITE_P(, ListBlockingTest, testing::Values(Mode::kHot, Mode::kSpilled),
                         mode_name);

TEST_P(ListBlockingTest, FirstComeIsFirstServed) {
  const Waiter first = block("BLPOP other jobs jobs 0");
  const Waiter second = block("BRPOP jobs 0");
  const Waiter third = block("BLMPOP 0 1 jobs LEFT COUNT 5");
  EXPECT_EQ(run("RPUSH jobs a b"), Reply::integer(2));
  EXPECT_EQ(reply_to(first), Reply::bulks({"jobs", "a"}));
  EXPECT_EQ(reply_to(second), Reply::bulks({"jobs", "b"}));
  EXPECT_EQ(blocked_clients(), 1);
  run("RPUSH jobs c d");
  EXPECT_EQ(reply_to(third), Reply::array({Reply::bulk("jobs"), Reply::bulks({"c", "d"})}));
  EXPECT_THAT(take_log(), ElementsAre("RPUSH jobs a b", "LPOP jobs", "RPOP jobs", "RPUSH jobs c d",
                                      "LPOP jobs 2"));
}

TEST_P(ListBlockingTest, EachWaiterTimesOutAtItsOwnDeadline) {
  const Waiter patient = block("BLPOP jobs 0");
  const Waiter slow = block("BLMOVE jobs done LEFT LEFT 2");
  const Waiter quick = block("BLPOP jobs 0.5");
  advance(501ms);
  EXPECT_EQ(reply_to(quick), Reply::null_array());
  EXPECT_EQ(blocked_clients(), 2);
  advance(1500ms);
  EXPECT_EQ(reply_to(slow), Reply::null_array());
  run("RPUSH jobs a");
  EXPECT_EQ(reply_to(patient), Reply::bulks({"jobs", "a"}));
}

TEST_P(ListBlockingTest, RequestsBehindABlockedOneWaitForIt) {
  const Waiter waiter = block("BLPOP jobs 0");
  waiter->send("LLEN jobs");
  run("RPUSH jobs a b");
  EXPECT_EQ(reply_to(waiter), Reply::bulks({"jobs", "a"}));
  EXPECT_EQ(reply_to(waiter), Reply::integer(1));
}

TEST_P(ListBlockingTest, ElementRunsThroughAChainOfMoves) {
  const Waiter last = block("BLPOP third 0");
  const Waiter middle = block("BRPOPLPUSH second third 0");
  const Waiter first = block("BLMOVE first second LEFT RIGHT 0");
  run("RPUSH first a");
  EXPECT_EQ(reply_to(first), Reply::bulk("a"));
  EXPECT_EQ(reply_to(middle), Reply::bulk("a"));
  EXPECT_EQ(reply_to(last), Reply::bulks({"third", "a"}));
  EXPECT_EQ(run("DBSIZE"), Reply::integer(0));
}

TEST_P(ListBlockingTest, MoveOntoAnotherTypeFailsAndLeavesTheElementToTheNext) {
  const Waiter mover = block("BRPOPLPUSH jobs text 0");
  const Waiter next = block("BLPOP jobs 0");
  run("SET text 1");
  run("RPUSH jobs a");
  EXPECT_EQ(reply_to(mover), Reply::error(errors::kWrongType));
  EXPECT_EQ(reply_to(next), Reply::bulks({"jobs", "a"}));
}

TEST_P(ListBlockingTest, WaiterSeesOnlyTheEndOfATransaction) {
  const Waiter waiter = block("BLPOP jobs 0");
  for (const char* line : {"MULTI", "RPUSH jobs a", "DEL jobs", "SET jobs text", "EXEC"}) run(line);
  EXPECT_EQ(blocked_clients(), 1);
  for (const char* line : {"MULTI", "DEL jobs", "LPUSH jobs b", "LPUSH jobs c"}) run(line);
  EXPECT_EQ(run("EXEC"), integers({1, 1, 2}));
  EXPECT_EQ(reply_to(waiter), Reply::bulks({"jobs", "c"}));
}

TEST_P(ListBlockingTest, NothingBlocksInsideATransaction) {
  for (const char* line : {"MULTI", "BLPOP jobs 0", "BRPOPLPUSH jobs done 0"}) run(line);
  EXPECT_EQ(run("EXEC"), Reply::array({Reply::null_array(), Reply::null()}));
}

TEST_P(ListBlockingTest, ListThatArrivesWholeServesAWaiter) {
  for (const char* line : {"RENAME spare jobs", "COPY spare jobs"}) {
    run("RPUSH spare a");
    const Waiter waiter = block("BLPOP jobs 0");
    run(line);
    EXPECT_EQ(reply_to(waiter), Reply::bulks({"jobs", "a"})) << line;
  }
}

TEST_P(ListBlockingTest, ListFromAnotherDatabaseServesAWaiter) {
  run("SELECT 1");
  for (const char* line : {"MOVE jobs 0", "SWAPDB 0 1"}) {
    const Waiter waiter = block("BLPOP jobs 0");
    run("RPUSH jobs a");
    EXPECT_EQ(blocked_clients(), 1) << line;
    run(line);
    EXPECT_EQ(reply_to(waiter), Reply::bulks({"jobs", "a"})) << line;
  }
}

}  // namespace
}  // namespace spillway
