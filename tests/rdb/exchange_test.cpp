// DUMP, RESTORE and MIGRATE between Spillway and the Redis on PATH.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "rdb/contents.h"
#include "spillway/fast_random.h"
#include "support/server_process.h"

namespace spillway {
namespace {

using testing::StartsWith;

class ExchangeTest : public testing::Test {
 protected:
  // Every type, at sizes on both sides of each change of form.
  static void fill(SocketClient& client) {
    for (const int size : {1, 5, 129, 600, 5000}) {
      const auto add = [&](const char* command, const char* name, auto words_for) {
        std::vector<std::string> words = {command, fmt::format("{}:{}", name, size)};
        for (int index = 0; index < size; ++index) words_for(words, index);
        client.run_words(words);
      };
      const auto text = [](int index) {
        return index % 3 == 0 ? std::to_string(std::int64_t{1 - index} * (1LL << index % 50))
                              : fmt::format("{:x>{}}", index, index % 90);
      };
      add("RPUSH", "list", [&](auto& words, int index) { words.push_back(text(index)); });
      add("SADD", "set", [&](auto& words, int index) { words.push_back(text(index)); });
      add("SADD", "intset",
          [&](auto& words, int index) { words.push_back(std::to_string(index * 999 - 70)); });
      add("HSET", "hash", [&](auto& words, int index) {
        words.insert(words.end(), {text(index), "\xc1" + text(index + 1)});
      });
      add("ZADD", "zset", [&](auto& words, int index) {
        words.insert(words.end(),
                     {index == 2 ? "-inf" : fmt::format("{}", index % 40 / 3.0), text(index)});
      });
      client.run_words({"SET", fmt::format("string:{}", size),
                        std::string(700U * static_cast<std::size_t>(size), 'x')});
    }
    client.run_words({"RPUSH", "list:trap", std::string(16378, 't')});
    for (const char* line : {"SET empty \"\"", "SET number -70000", "SETBIT sparse 90000000 1",
                             "PFADD log a b c", "XGROUP CREATE hollow group $ MKSTREAM"}) {
      client.run(line);
    }
    for (int index = 1; index <= 250; ++index) {
      client.run(
          fmt::format("XADD stream {}-{} f{} {} g text", index, index % 3, index / 60, index));
    }
    for (const char* line :
         {"XDEL stream 1-1 101-2 250-1", "XGROUP CREATE stream idle $", "XGROUP CREATE stream g 0",
          "XREADGROUP GROUP g ann COUNT 5 STREAMS stream >",
          "XREADGROUP GROUP g bob COUNT 5 STREAMS stream >", "XACK stream g 3-0", "XDEL stream 4-1",
          "XCLAIM stream g ann 0 8-2"}) {
      client.run(line);
    }
  }

  static void copy_all(SocketClient& from, SocketClient& to) {
    for (const std::string& key : from.run("KEYS *").texts()) {
      const std::string payload = from.run_words({"DUMP", key}).text;
      EXPECT_EQ(to.run_words({"RESTORE", key, "0", payload}), Reply::ok()) << key;
    }
  }

  Reply migrate(std::string_view rest) {
    return ours_.run(fmt::format("MIGRATE 127.0.0.1 {} {}", redis_server_.port(), rest));
  }

  TempDirectory our_directory_;
  TempDirectory redis_directory_;
  ServerProcess our_server_{spillway_command(our_directory_.path(), "--appendfsync no")};
  ServerProcess redis_server_{
      redis_command(redis_directory_.path(), "--sanitize-dump-payload yes")};
  SocketClient ours_{our_server_.port()};
  SocketClient redis_{redis_server_.port()};
};

TEST_F(ExchangeTest, EveryTypeAndSizeGoesBothWays) {
  fill(redis_);
  const Contents expected = read_contents(redis_);
  ASSERT_EQ(expected.size(), 37U);
  copy_all(redis_, ours_);
  expect_same(read_contents(ours_), expected);
  redis_.run("FLUSHALL");
  copy_all(ours_, redis_);
  expect_same(read_contents(redis_), expected);
}

TEST_F(ExchangeTest, LongStringIsCompressedOnlyIfThatMakesItShort) {
  FastRandom random(1);
  std::string noise(9 * kMiB, '\0');
  for (char& byte : noise) byte = static_cast<char>(random.below(256));
  ours_.run_words({"SET", "noise", noise});
  ours_.run("SETBIT sparse 90000000 1");
  EXPECT_LT(ours_.run("DUMP sparse").text.size(), 200 * kKiB);
  copy_all(ours_, redis_);
  expect_same(read_contents(redis_), read_contents(ours_));
}

TEST_F(ExchangeTest, RedisLoadsTheLogOfRestores) {
  fill(redis_);
  copy_all(redis_, ours_);
  our_server_.stop();
  const ServerProcess heir(redis_command(our_directory_.path(), "--appendonly yes"));
  SocketClient client(heir.port());
  expect_same(read_contents(client), read_contents(redis_));
}

TEST_F(ExchangeTest, MigrateMovesAKeyWithItsTimeToLive) {
  ours_.run("SET a 1 EX 1000");
  EXPECT_EQ(migrate("a 3 5000"), Reply::ok());
  EXPECT_EQ(migrate("a 3 5000"), Reply::status("NOKEY"));
  redis_.run("SELECT 3");
  EXPECT_EQ(redis_.run("GET a"), Reply::bulk("1"));
  EXPECT_GT(redis_.run("TTL a").number(), 900);
}

TEST_F(ExchangeTest, MigrateDeletesOnlyWhatTheTargetTook) {
  ours_.run("MSET a 1 b 2 c 3");
  redis_.run("SET b theirs");
  EXPECT_THAT(migrate("\"\" 0 5000 KEYS a b none c").text,
              StartsWith("ERR Target instance replied with error: BUSYKEY"));
  EXPECT_EQ(redis_.run("MGET a b c"), Reply::bulks({"1", "theirs", "3"}));
  EXPECT_EQ(migrate("b 0 5000 COPY REPLACE"), Reply::ok());
  EXPECT_EQ(redis_.run("GET b"), Reply::bulk("2"));

  our_server_.stop(SIGKILL);
  const ServerProcess restarted(spillway_command(our_directory_.path()));
  EXPECT_EQ(SocketClient(restarted.port()).run("KEYS *"), Reply::bulks({"b"}));
}

TEST_F(ExchangeTest, MigrateSendsNoKeyAfterARefusedGreeting) {
  ours_.run("MSET a 1 b 2");
  redis_.run("ACL SETUSER mover on >keys ~* +@all");
  EXPECT_THAT(migrate("a 99 5000").text, testing::HasSubstr("out of range"));
  EXPECT_THAT(migrate("a 0 5000 AUTH2 mover wrong").text, testing::HasSubstr("WRONGPASS"));
  EXPECT_EQ(redis_.run("DBSIZE"), Reply::integer(0));
  EXPECT_EQ(migrate("a 0 5000 AUTH2 mover keys"), Reply::ok());
  redis_.run("CONFIG SET requirepass secret");
  EXPECT_EQ(migrate("b 0 5000 AUTH secret"), Reply::ok());
  EXPECT_EQ(redis_.run("DBSIZE"), Reply::integer(2));
}

TEST_F(ExchangeTest, MigrateKeepsItsKeyIfTheTargetIsSilentOrGone) {
  ours_.run("SET a 1");
  redis_.run("CLIENT PAUSE 5000 WRITE");
  EXPECT_EQ(migrate("a 0 50"), Reply::error("IOERR error or timeout reading to target instance"));
  redis_server_.stop(SIGKILL);
  EXPECT_THAT(migrate("a 0 50").text, StartsWith("IOERR"));
  EXPECT_EQ(ours_.run("GET a"), Reply::bulk("1"));
}

}  // namespace
}  // namespace spillway
