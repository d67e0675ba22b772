// kill -9 in the midst of writes, spills, checkpoints and rewrites, judged by the clients' records.

#include <gmock/gmock.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <future>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

// Goes round its own counters in order, so one number says what each of them must hold.
class Counting {
 public:
  explicit Counting(int id) : name_("client" + std::to_string(id)) {}

  std::int64_t acknowledged() const { return acknowledged_; }

  // Returns when the server dies.
  void count(SocketClient& client, std::int64_t pipeline) {
    const std::string ballast(2 * kKiB, 'b');
    try {
      while (true) {
        std::string requests;
        for (; sent_ < acknowledged_ + pipeline; ++sent_) {
          requests += encode_request({"INCR", counter(sent_)});
          requests += encode_request({"SET", counter(sent_) + ":ballast", ballast});
        }
        client.send_bytes(requests);
        while (acknowledged_ < sent_) {
          ASSERT_EQ(client.receive(), Reply::integer(acknowledged_ / kCounters + 1)) << name_;
          ++acknowledged_;
          ASSERT_EQ(client.receive(), Reply::ok());
        }
      }
    } catch (const ConnectionLost&) {
    }
  }

  // The server must hold each increment that it acknowledged, once, and may hold the next ones
  // sent.
  void check(SocketClient& client) {
    std::vector<std::string> request = {"MGET"};
    for (std::int64_t i = 0; i < kCounters; ++i) request.push_back(counter(i));
    std::vector<std::int64_t> values;
    std::int64_t kept = 0;
    for (const Reply& value : client.run_words(request).elements) {
      kept += values.emplace_back(value.is_null ? 0 : value.number());
    }
    ASSERT_GE(kept, acknowledged_) << name_ << " lost writes";
    ASSERT_LE(kept, sent_) << name_ << " had writes repeated";
    for (std::int64_t i = 0; i < kCounters; ++i) {
      ASSERT_EQ(values.at(static_cast<std::size_t>(i)), (kept + kCounters - 1 - i) / kCounters)
          << counter(i);
    }
    acknowledged_ = sent_ = kept;
  }

 private:
  static constexpr std::int64_t kCounters = 3000;

  std::string counter(std::int64_t turn) const {
    return name_ + ":" + std::to_string(turn % kCounters);
  }

  std::string name_;
  std::int64_t sent_ = 0;
  std::atomic<std::int64_t> acknowledged_ = 0;
};

class KillTest : public testing::TestWithParam<std::string> {
 protected:
  KillTest() {
    for (int id = 0; id < 4; ++id) clients_.emplace_back(id);
  }

  CommandLine command() const {
    return spillway_command(directory_.path(), "--maxmemory 32mb --appendfsync " + GetParam());
  }

  void check_all(const ServerProcess& server) {
    SocketClient client(server.port());
    for (Counting& counting : clients_) counting.check(client);
  }

  std::int64_t acknowledged() const {
    std::int64_t total = 0;
    for (const Counting& counting : clients_) total += counting.acknowledged();
    return total;
  }

  // Rewrites follow one another without a pause, so the kill is likely to meet one.
  void count_then_kill(std::int64_t increments, std::int64_t rewrites) {
    std::deque<SocketClient> sockets;
    std::vector<std::future<void>> threads;
    // Last, so that an exception ends the server before it waits for the threads.
    ServerProcess server(command());
    check_all(server);
    const std::int64_t goal = acknowledged() + increments;
    std::int64_t pipeline = 1;
    for (Counting& counting : clients_) {
      threads.push_back(std::async(std::launch::async, &Counting::count, &counting,
                                   std::ref(sockets.emplace_back(server.port())), pipeline));
      pipeline *= 4;
    }

    SocketClient admin(server.port());
    while (!HasFailure()) {
      admin.run("BGREWRITEAOF");
      const Reply info = admin.run("INFO persistence storage");
      spilled_ = spilled_ || info.field("spilled_keys") != "0";
      if (acknowledged() >= goal && std::stoll(info.field("aof_rewrites")) >= rewrites) break;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    EXPECT_EQ(server.stop(SIGKILL).code, 128 + SIGKILL) << server.output();
    for (std::future<void>& thread : threads) thread.get();
  }

  TempDirectory directory_;
  std::deque<Counting> clients_;
  bool spilled_ = false;
};

TEST_P(KillTest, NoAcknowledgedIncrementIsLostOrRepeated) {
  std::mt19937 random(1);
  for (int round = 0; round < 12 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    count_then_kill(std::uniform_int_distribution(1, 12'000)(random), round % 2);
  }
  EXPECT_TRUE(spilled_);

  ServerProcess server(command());
  check_all(server);
  ASSERT_EQ(server.stop().code, 0);
  // Base and incr files are a second copy, and must have come through as well.
  check_all(ServerProcess(redis_command(directory_.path(), "--appendonly yes")));
}

INSTANTIATE_TEST_SUITE_P(, KillTest, testing::Values("always", "everysec"),
                         [](const auto& policy) { return policy.param; });

}  // namespace
}  // namespace spillway
