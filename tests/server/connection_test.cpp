#include <gmock/gmock.h>

#include <string>
#include <utility>

#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string repeated(std::string_view bytes, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += bytes;
  return all;
}

// No stretch of it equals another, so bytes that are out of place show.
std::string numbered_bytes(std::size_t size, std::size_t first = 0) {
  std::string bytes;
  while (bytes.size() < size) bytes += std::to_string(first++) + "\r\n";
  bytes.resize(size);
  return bytes;
}

// All that a server says to a client that sends `bytes` and then shuts its side.
std::string answer_to(std::string_view bytes, const ServerProcess& server) {
  SocketClient client(server.port());
  client.send_bytes(bytes);
  client.finish_sending();
  return client.receive_rest();
}

class ConnectionTest : public testing::Test {
 protected:
  Exit run_tool(CommandLine command, std::string_view input = "") const {
    command.insert(command.begin() + 1, {"-p", std::to_string(server_.port())});
    Exit exit = Process(command, input).wait();
    EXPECT_EQ(exit.code, 0) << exit.output;
    return exit;
  }

  TempDirectory directory_;
  ServerProcess server_{spillway_command(directory_.path(), "--maxmemory 64mb")};
  SocketClient client_{server_.port()};
};

TEST_F(ConnectionTest, MalformedRequestGetsRedisErrorAndHarmsNoOtherClient) {
  const std::string endless(64 * kKiB + 1, '1');
  const std::pair<std::string, std::string> cases[] = {
      {"*x\r\n", "invalid multibulk length"},
      {"*01\r\n", "invalid multibulk length"},
      {"*2147483648\r\n", "invalid multibulk length"},
      {"*1\r\n+PING\r\n", "expected '$', got '+'"},
      {"*1\r\n\r\n", "expected '$', got ' '"},
      {"*1\r\n$-1\r\n", "invalid bulk length"},
      {"*1\r\n$x\r\n", "invalid bulk length"},
      {"*1\r\n$536870913\r\n", "invalid bulk length"},
      {"*1\r\n$99999999999999999999\r\n", "invalid bulk length"},
      {"SET a \"b\r\n", "unbalanced quotes in request"},
      {endless, "too big inline request"},
      {"*" + endless.substr(1), "too big mbulk count string"},
      {"*1\r\n$" + endless.substr(1), "too big bulk count string"},
  };
  const TempDirectory redis_directory;
  const ServerProcess redis(redis_command(redis_directory.path()));
  client_.send_bytes("*2\r\n$4\r\nECHO\r\n$4\r\nha");
  for (const auto& [request, error] : cases) {
    for (const std::uint16_t port : {server_.port(), redis.port()}) {
      SocketClient offender(port);
      offender.send_bytes(request);
      EXPECT_EQ(offender.receive_rest(), "-ERR Protocol error: " + error + "\r\n")
          << (port == redis.port() ? "from Redis" : "from Spillway");
    }
  }
  client_.send_bytes("lf\r\n");
  EXPECT_EQ(client_.receive(), Reply::bulk("half"));
  client_.await_info("clients", "connected_clients", "1");
}

TEST_F(ConnectionTest, RequestsRunUpToAMalformedOneAndNoFurther) {
  EXPECT_EQ(answer_to("INCR n\r\n*x\r\nINCR n\r\n", server_),
            ":1\r\n-ERR Protocol error: invalid multibulk length\r\n");
  EXPECT_EQ(client_.run("GET n"), Reply::bulk("1"));
}

TEST_F(ConnectionTest, RequestsRunUpToQuitAndNoFurther) {
  client_.send_bytes("INCR n\r\nQUIT\r\nINCR n\r\n");
  EXPECT_EQ(client_.receive_rest(), ":1\r\n+OK\r\n");
  EXPECT_EQ(answer_to("GET n\r\n", server_), "$1\r\n1\r\n");
}

TEST_F(ConnectionTest, BodyOfAnHttpRequestDoesNotRun) {
  EXPECT_EQ(answer_to("POST / HTTP/1.1\r\nHost: localhost\r\n\r\nSET a 1\r\n", server_), "");
  EXPECT_EQ(client_.run("EXISTS a"), Reply::integer(0));
}

TEST_F(ConnectionTest, InlineCommandsMixWithOthers) {
  EXPECT_EQ(answer_to("ping\n\r\n  SET 'a b'  \"\\x41\\n\"\r\n*0\r\n*-1\r\n"
                      "*2\r\n$3\r\nGET\r\n$3\r\na b\r\n",
                      server_),
            "+PONG\r\n+OK\r\n$2\r\nA\n\r\n");
}

TEST_F(ConnectionTest, Resp3IsChosenByEachConnection) {
  EXPECT_EQ(client_.run("HELLO 3").marker, '%');
  EXPECT_EQ(client_.run("GET missing"), Reply::resp3_null());
  EXPECT_EQ(client_.run("CONFIG GET databases"),
            Reply::map({Reply::bulk("databases"), Reply::bulk("16")}));
  EXPECT_EQ(answer_to("GET missing\r\n", server_), "$-1\r\n");
  EXPECT_EQ(client_.run("HELLO 2").marker, '*');
  EXPECT_EQ(client_.run("GET missing"), Reply::null());
}

TEST_F(ConnectionTest, RequestsMayBeSplitAtAnyByte) {
  const std::string value = numbered_bytes(12);
  const std::string requests = encode_request({"SET", "key", value}) + "GET \"key\"\r\n";
  // By the time that it has a reply, the server has met the first part alone.
  SocketClient pacer(server_.port());
  for (std::size_t split = 1; split < requests.size(); ++split) {
    client_.send_bytes(requests.substr(0, split));
    pacer.run("PING");
    client_.send_bytes(requests.substr(split));
    ASSERT_EQ(client_.receive(), Reply::ok()) << split;
    ASSERT_EQ(client_.receive(), Reply::bulk(value)) << split;
  }
  for (const char byte : requests) {
    client_.send_bytes({&byte, 1});
    pacer.run("PING");
  }
  EXPECT_EQ(client_.receive(), Reply::ok());
  EXPECT_EQ(client_.receive(), Reply::bulk(value));
}

TEST_F(ConnectionTest, PipelineMayBeWrittenWholeBeforeAnyReplyIsRead) {
  // Requests and replies both far exceed the sockets' buffers, and the replies exceed maxmemory.
  constexpr std::int64_t kPairs = 400'000;
  const Reply value = Reply::bulk(numbered_bytes(200));
  client_.run_words({"SET", "key", value.text});
  client_.send_bytes(
      repeated(encode_request({"INCR", "counter"}) + encode_request({"GET", "key"}), kPairs));
  EXPECT_EQ(answer_to("PING\r\n", server_), "+PONG\r\n");
  for (std::int64_t count = 1; count <= kPairs; ++count) {
    ASSERT_EQ(client_.receive(), Reply::integer(count));
    ASSERT_EQ(client_.receive(), value);
  }
}

TEST_F(ConnectionTest, HalfClosedClientGetsEveryReply) {
  const std::string value = numbered_bytes(kMiB);
  const std::string requests = encode_request({"SET", "key", value}) + repeated("GET key\r\n", 20);
  EXPECT_TRUE(answer_to(requests, server_) ==
              "+OK\r\n" + repeated("$1048576\r\n" + value + "\r\n", 20));
}

TEST_F(ConnectionTest, UnfinishedRequestOfAClientThatLeftDoesNotRun) {
  EXPECT_EQ(answer_to("*3\r\n$3\r\nSET\r\n$1\r\na\r\n$2\r\nb", server_), "");
  EXPECT_EQ(client_.run("EXISTS a"), Reply::integer(0));
}

TEST_F(ConnectionTest, ClientThatLeavesWithoutReadingIsForgotten) {
  client_.run_words({"SET", "key", numbered_bytes(kMiB)});
  for (const char* first : {"", "INCR n\r\n"}) {
    SocketClient leaver(server_.port());
    leaver.run("PING");
    leaver.send_bytes(first + repeated("GET key\r\n", 20));
  }
  client_.await_info("clients", "connected_clients", "1");
  EXPECT_EQ(client_.run("STRLEN key"), Reply::integer(kMiB));
}

TEST_F(ConnectionTest, ValueLargerThanMaxmemorySurvivesAKill) {
  const Reply value = Reply::bulk(numbered_bytes(70 * kMiB));
  ASSERT_EQ(client_.run_words({"SET", "key", value.text}), Reply::ok());
  EXPECT_EQ(client_.run("GET key"), value);
  server_.stop(SIGKILL);
  const ServerProcess restarted(spillway_command(directory_.path(), "--maxmemory 64mb"));
  EXPECT_EQ(SocketClient(restarted.port()).run("GET key"), value);
}

TEST_F(ConnectionTest, DataManyTimesMaxmemoryReadsBackRight) {
  constexpr std::size_t kKeys = 80'000;
  constexpr std::size_t kPipeline = 200;
  const std::string filler = numbered_bytes(4 * kKiB);
  const auto key = [](std::size_t i) { return "key:" + std::to_string(i); };
  for (std::size_t first = 0; first < kKeys; first += kPipeline) {
    std::string requests;
    for (std::size_t i = first; i < first + kPipeline; ++i) {
      requests += encode_request({"SET", key(i), key(i) + filler});
    }
    client_.send_bytes(requests);
    for (std::size_t i = 0; i < kPipeline; ++i) ASSERT_EQ(client_.receive(), Reply::ok());
  }
  EXPECT_EQ(client_.run("DBSIZE"), Reply::integer(kKeys));
  EXPECT_GT(std::stoull(client_.run("INFO storage").field("cold_keys")), kKeys * 3 / 4);

  for (std::size_t first = 0; first < kKeys / kPipeline; ++first) {
    std::string requests;
    for (std::size_t i = first; i < kKeys; i += kKeys / kPipeline) {
      requests += encode_request({"GET", key(i)});
    }
    client_.send_bytes(requests);
    for (std::size_t i = first; i < kKeys; i += kKeys / kPipeline) {
      ASSERT_EQ(client_.receive(), Reply::bulk(key(i) + filler));
    }
  }
}

TEST_F(ConnectionTest, RequestAboveTheQueryBufferLimitEndsItsConnection) {
  ASSERT_EQ(client_.run("CONFIG SET client-query-buffer-limit 1mb"), Reply::ok());
  EXPECT_THROW(SocketClient(server_.port()).run_words({"SET", "key", numbered_bytes(8 * kMiB)}),
               ConnectionLost);
  EXPECT_EQ(client_.run("EXISTS key"), Reply::integer(0));
}

TEST_F(ConnectionTest, QueryBufferLimitHoldsToTheByte) {
  ASSERT_EQ(client_.run("CONFIG SET client-query-buffer-limit 1mb"), Reply::ok());
  const std::size_t framing = encode_request({"SET", "key", std::string(kMiB, 'v')}).size() - kMiB;
  const std::string fitting(kMiB - framing, 'v');
  const std::string request = encode_request({"SET", "key", fitting});
  client_.send_bytes(request + request);
  EXPECT_EQ(client_.receive(), Reply::ok());
  EXPECT_EQ(client_.receive(), Reply::ok());
  EXPECT_THROW(SocketClient(server_.port()).run_words({"SET", "key", fitting + "v"}),
               ConnectionLost);
}

TEST_F(ConnectionTest, ClientAboveMaxclientsIsRefusedUntilAnotherLeaves) {
  ASSERT_EQ(client_.run("CONFIG SET maxclients 2"), Reply::ok());
  {
    SocketClient second(server_.port());
    EXPECT_EQ(second.run("PING"), Reply::status("PONG"));
    EXPECT_EQ(SocketClient(server_.port()).receive_rest(),
              "-ERR max number of clients reached\r\n");
  }
  client_.await_info("clients", "connected_clients", "1");
  EXPECT_EQ(answer_to("PING\r\n", server_), "+PONG\r\n");
  EXPECT_EQ(client_.run("INFO stats").field("rejected_connections"), "1");
}

TEST_F(ConnectionTest, WriteAheadOfShutdownIsAnswered) {
  client_.send_bytes("INCR n\r\nSHUTDOWN\r\nINCR n\r\n");
  EXPECT_EQ(client_.receive_rest(), ":1\r\n");
  EXPECT_EQ(server_.wait().code, 0);
  EXPECT_EQ(answer_to("GET n\r\n", ServerProcess(spillway_command(directory_.path()))),
            "$1\r\n1\r\n");
}

TEST_F(ConnectionTest, RedisCliWorks) {
  EXPECT_EQ(run_tool({"redis-cli", "-n", "3", "SET", "a", "b c"}).output, "OK\n");
  EXPECT_EQ(run_tool({"redis-cli", "-3"}, "SELECT 3\nGET a\n").output, "OK\nb c\n");
  EXPECT_EQ(run_tool({"redis-cli", "-n", "3", "--scan"}).output, "a\n");
  EXPECT_THAT(run_tool({"redis-cli", "--pipe"}, repeated("INCR n\r\n", 1000)).output,
              HasSubstr("errors: 0, replies: 1000"));
  EXPECT_THAT(run_tool({"redis-cli", "--bigkeys"}).output, HasSubstr("1 strings with 4 bytes"));
}

TEST_F(ConnectionTest, RedisBenchmarkWorks) {
  const Exit exit =
      run_tool({"redis-benchmark", "-q", "-n", "2000", "-P", "4", "-t", "ping,set,get,incr,mset"});
  EXPECT_THAT(exit.output, Not(HasSubstr("WARNING")));
  EXPECT_GE(client_.run("GET counter:__rand_int__").number(), 2000);
}

}  // namespace
}  // namespace spillway
