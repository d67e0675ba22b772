#include "bench/run.h"

#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <chrono>
#include <csignal>
#include <string>
#include <system_error>
#include <thread>

#include "bench/reply_checker.h"

namespace spillway::bench {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::uint16_t free_port() {
  asio::io_context context;
  return asio::ip::tcp::acceptor(context, {asio::ip::address_v4::loopback(), 0})
      .local_endpoint()
      .port();
}

class RunTest : public testing::Test {
 protected:
  void SetUp() override {
    const std::string port = std::to_string(options_.port);
    const char* const words[] = {"redis-server", "--bind", "127.0.0.1", "--port",    port.c_str(),
                                 "--save",       "",       "--logfile", "/dev/null", nullptr};
    ASSERT_EQ(posix_spawnp(&redis_, words[0], nullptr, nullptr, const_cast<char**>(words), environ),
              0)
        << "redis-server is not installed";
    for (int attempt = 0; attempt < 1000; ++attempt) {
      try {
        run({.port = options_.port, .connections = 1, .requests = 1, .commands = {"ping"}});
        return;
      } catch (const std::system_error&) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
    }
    FAIL() << "redis-server did not start";
  }

  ~RunTest() override {
    if (redis_ == 0) return;
    kill(redis_, SIGKILL);
    waitpid(redis_, nullptr, 0);
  }

  Result run_commands(const std::vector<std::string>& commands) {
    options_.commands = commands;
    return run(options_);
  }

  pid_t redis_ = 0;
  Options options_{.port = free_port(),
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

TEST_F(RunTest, SilentServerFailsTheRun) {
  options_.timeout = Seconds(0.05);
  EXPECT_THAT([&] { run_commands({"BLPOP empty 0"}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("no reply")));
}

}  // namespace
}  // namespace spillway::bench
