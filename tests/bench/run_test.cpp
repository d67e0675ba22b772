#include "bench/run.h"

#include <gmock/gmock.h>

#include <string>

#include "bench/reply_checker.h"
#include "support/server_process.h"

namespace spillway::bench {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class RunTest : public testing::Test {
 protected:
  Result run_commands(const std::vector<std::string>& commands) {
    options_.commands = commands;
    return run(options_);
  }

  TempDirectory directory_;
  ServerProcess redis_{redis_command(directory_.path())};
  Options options_{.port = redis_.port(),
                   .connections = 5,
                   .threads = 2,
                   .pipeline = 7,
                   .requests = 1001,
                   .keys = {.distribution = Distribution::kSequential, .keys = 1001}};
};

TEST_F(RunTest, EveryKeyMissesUntilItIsLoaded) {
  EXPECT_EQ(run_commands({"get"}).misses, 1001);
  EXPECT_EQ(run_commands({"set"}).latencies.count(), 1001);
  EXPECT_EQ(run_commands({"get"}).misses, 0);
}

TEST_F(RunTest, RedisAnswersEachShortNameInItsShape) {
  options_.keys = {.distribution = Distribution::kZipfian, .keys = 10, .fields = 3};
  const Result result = run_commands({"ping", "get", "set", "del", "incr", "hget", "hset", "sadd",
                                      "zadd", "zrank", "lpush", "rpop"});
  EXPECT_EQ(result.latencies.count(), 1001);
}

TEST_F(RunTest, CommandsInOrderKeepItAcrossBatches) {
  options_.in_order = true;
  const Result result = run_commands({"MULTI -> ok", "2:incr -> string", "EXEC -> array"});
  EXPECT_EQ(result.latencies.count(), 1001);
}

TEST_F(RunTest, BatchLargerThanTheSocketBuffersGoesThrough) {
  options_.value_bytes = 2'000'000;
  options_.requests = 20;
  run_commands({"set"});
  EXPECT_EQ(run_commands({"get"}).misses, 0);
}

TEST_F(RunTest, ForeignValueFailsTheRun) {
  run_commands({"SET key:0000000500 other"});
  EXPECT_THAT([&] { run_commands({"get"}); }, ThrowsMessage<WrongReply>(HasSubstr("for key 500")));
}

TEST_F(RunTest, FixedRateSendsNothingEarly) {
  options_.requests_per_second = 10'000;
  const Result result = run_commands({"set"});
  EXPECT_EQ(result.latencies.count(), 1001);
  EXPECT_GE(result.elapsed, Seconds(0.099));
}

TEST_F(RunTest, TimedRunEndsByItself) {
  options_.requests.reset();
  options_.duration = Seconds(0.05);
  EXPECT_GE(run_commands({"get"}).elapsed, Seconds(0.05));
}

TEST_F(RunTest, EverySubscriberGetsEveryMessage) {
  options_.threads = 1;
  options_.subscribers = 3;
  EXPECT_EQ(run_commands({"PUBLISH channel same", "PUBLISH channel {value}"}).messages, 3003);
}

TEST_F(RunTest, MessageThatNeverComesFailsTheRun) {
  options_.threads = 1;
  options_.subscribers = 1;
  options_.timeout = Seconds(0.2);
  EXPECT_THAT([&] { run_commands({"PUBLISH elsewhere lost"}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("no reply")));
}

TEST_F(RunTest, SilentServerFailsTheRun) {
  options_.timeout = Seconds(0.05);
  EXPECT_THAT([&] { run_commands({"BLPOP empty 0"}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("no reply")));
}

}  // namespace
}  // namespace spillway::bench
