// Blocked clients, whose sockets must be watched although their input must wait.

#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

class BlockedConnectionTest : public testing::Test {
 protected:
  void block(std::string_view line) {
    blocked_->send(line);
    other_.await_info("clients", "blocked_clients", "1");
  }

  TempDirectory directory_;
  ServerProcess server_{spillway_command(directory_.path(), "--client-query-buffer-limit 1mb")};
  SocketClient other_{server_.port()};
  std::optional<SocketClient> blocked_{server_.port()};
};

TEST_F(BlockedConnectionTest, AClientThatHasGoneIsGivenNothing) {
  block("BLPOP jobs 0");
  blocked_->send("PING");
  blocked_.reset();
  other_.await_info("clients", "blocked_clients", "0");
  EXPECT_EQ(other_.run("RPUSH jobs one"), Reply::integer(1));
  EXPECT_EQ(other_.run("LLEN jobs"), Reply::integer(1));
}

TEST_F(BlockedConnectionTest, WhatItSendsMeanwhileRunsAfterwardsInOrder) {
  const std::string value(200 * kKiB, 'v');
  for (int round = 0; round < 3; ++round) {
    block("BLPOP jobs 0");
    blocked_->send_bytes(encode_request({"ECHO", value}) + "LLEN jobs\r\n");
    EXPECT_EQ(other_.run("RPUSH jobs one two"), Reply::integer(2));
    EXPECT_EQ(blocked_->receive(), Reply::bulks({"jobs", "one"}));
    EXPECT_EQ(blocked_->receive(), Reply::bulk(value));
    EXPECT_EQ(blocked_->receive(), Reply::integer(1));
    EXPECT_EQ(blocked_->run("DEL jobs"), Reply::integer(1));
  }
}

TEST_F(BlockedConnectionTest, ItsTimeRunsOutOnAnIdleServer) {
  EXPECT_EQ(blocked_->run("BLPOP jobs 0.05"), Reply::null_array());
  EXPECT_EQ(blocked_->run("PING"), Reply::status("PONG"));
}

TEST_F(BlockedConnectionTest, WhatItSendsMeanwhileIsBounded) {
  block("BLPOP jobs 0");
  EXPECT_THROW(blocked_->run_words({"ECHO", std::string(2 * kMiB, 'v')}), ConnectionLost);
  other_.await_info("clients", "blocked_clients", "0");
}

TEST_F(BlockedConnectionTest, ItDoesNotHoldUpAStop) {
  blocked_->run("WATCH jobs");
  block("BLPOP jobs 0");
  EXPECT_EQ(server_.stop().code, 0);
}

}  // namespace
}  // namespace spillway
