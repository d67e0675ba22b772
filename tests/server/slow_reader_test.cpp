// Clients whose replies are far larger than their requests.

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <string>

#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

class SlowReaderTest : public testing::Test {
 protected:
  static constexpr int kGets = 40;

  SlowReaderTest() { other_.run_words({"SET", "large", value_}); }

  static void send_gets(const SocketClient& client) {
    std::string requests;
    for (int get = 0; get < kGets; ++get) requests += "GET large\r\n";
    client.send_bytes(requests + "SET done 1\r\n");
  }

  const std::string value_ = std::string(kMiB, 'v');
  TempDirectory directory_;
  ServerProcess server_{spillway_command(directory_.path(), "--maxmemory 64mb")};
  SocketClient other_{server_.port()};
};

TEST_F(SlowReaderTest, RequestsRunWithoutBeingReadAndTheirRepliesStayOutOfMemory) {
  SocketClient slow(server_.port());
  send_gets(slow);
  other_.await_info("keyspace", "db0", "keys=2,expires=0,avg_ttl=0");
  EXPECT_LT(std::stoul(other_.run("INFO memory").field("used_memory")), kGets / 2 * kMiB);

  for (int get = 0; get < kGets; ++get) ASSERT_EQ(slow.receive(), Reply::bulk(value_));
  EXPECT_EQ(slow.receive(), Reply::ok());
}

TEST_F(SlowReaderTest, IsClosedWhenItsRepliesCannotBeKept) {
  const rlimit file_bytes{8 * kMiB, 8 * kMiB};
  ASSERT_EQ(prlimit(server_.id(), RLIMIT_FSIZE, &file_bytes, nullptr), 0);
  const SocketClient slow(server_.port());
  other_.await_info("clients", "connected_clients", "2");
  send_gets(slow);
  send_gets(slow);
  other_.await_info("clients", "connected_clients", "1");
  EXPECT_EQ(other_.run("STRLEN large"), Reply::integer(kMiB));
}

}  // namespace
}  // namespace spillway
