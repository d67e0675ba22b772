// One directory passed between Spillway and Redis.

#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

using testing::HasSubstr;

// By database and key: the expiry, then the value.
using Contents = std::map<std::string, std::string>;

Contents contents_of(const ServerProcess& server) {
  Contents contents;
  SocketClient client(server.port());
  for (int database = 0; database < 16; ++database) {
    client.run_words({"SELECT", std::to_string(database)});
    for (const std::string& key : client.run("KEYS *").texts()) {
      std::string& entry = contents[std::to_string(database) + " " + key];
      entry = client.run_words({"PEXPIRETIME", key}).text + " ";
      entry += client.run_words({"GET", key}).text;
    }
  }
  return contents;
}

// Much of it would show if it were replayed twice, or not at all.
void write_varied_data(const ServerProcess& server) {
  SocketClient client(server.port());
  for (const char* line : {"SET plain value",
                           R"(SET "bin\x00\r\n#ary" "\r\n#commit 1\r\n\xff")",
                           R"(SET "" "")",
                           "INCRBY counter 7",
                           "INCRBYFLOAT real 0.1",
                           "APPEND grown more",
                           "SETRANGE sparse 20000 end",
                           "SETEX relative 100000 v",
                           "SET absolute v PXAT 4000000000123",
                           "SET absolute w KEEPTTL",
                           "MSET a 1 b 2 c 3 d 4 e 5",
                           "EXPIRE a 200000",
                           "GETEX b PX 300000000",
                           "PERSIST b",
                           "RENAME a renamed",
                           "COPY renamed copied DB 3 REPLACE",
                           "MOVE c 15",
                           "GETDEL d",
                           "PEXPIREAT e 1",
                           "DEBUG SPILL",
                           "SELECT 1",
                           "INCR swapped",
                           "SWAPDB 1 2",
                           "SELECT 4",
                           "SET flushed v",
                           "FLUSHDB",
                           "SETNX kept v"}) {
    const Reply reply = client.run(line);
    if (reply.text.starts_with("ERR DEBUG command not allowed")) continue;  // It is Redis.
    EXPECT_FALSE(reply.is_error()) << line << ": " << reply;
  }
}

void rewrite_base(const ServerProcess& server) {
  SocketClient client(server.port());
  ASSERT_FALSE(client.run("BGREWRITEAOF").is_error());
  client.await_info("persistence", "aof_rewrite_in_progress", "0");
  ASSERT_EQ(client.run("INFO persistence").field("aof_last_bgrewrite_status"), "ok");
}

class HandoverTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    program_ = GetParam() == "debian" ? "redis-server" : peer_server(GetParam());
    if (!program_) GTEST_SKIP() << "SPILLWAY_PEERS is not set.";
  }

  CommandLine spillway(const std::string& options = "") const {
    return spillway_command(directory_.path(), "--enable-debug-command yes " + options);
  }
  CommandLine redis(std::string_view options = "--appendonly yes") const {
    return redis_command(directory_.path(), options, *program_);
  }

  Contents fill_and_stop(const std::string& options = "") {
    ServerProcess server(spillway(options));
    write_varied_data(server);
    return stop(server);
  }
  static Contents stop(ServerProcess& server) {
    Contents contents = contents_of(server);
    EXPECT_GE(contents.size(), 15);
    EXPECT_EQ(server.stop().code, 0) << server.output();
    return contents;
  }
  static void expect_contents(const CommandLine& command, const Contents& expected) {
    ServerProcess server(command);
    EXPECT_EQ(stop(server), expected);
  }

  // Each file but the lock, which is empty, and RocksDB's own, which change whenever it opens.
  Contents files() const {
    Contents files;
    for (const auto& file : std::filesystem::recursive_directory_iterator(directory_.path())) {
      if (file.path().filename() == "spillway.lock") continue;
      if (file.path().parent_path().filename() == "store") continue;
      files[file.path()] = file.is_directory() ? "" : read_file(file.path());
    }
    return files;
  }
  std::string expect_refusal(const CommandLine& command, const std::string& message) const {
    const Contents before = files();
    const Exit exit = run_refused_server(command);
    EXPECT_EQ(exit.code, 1);
    EXPECT_THAT(exit.output, HasSubstr(message));
    EXPECT_TRUE(files() == before) << "a refused directory was changed";
    return exit.output;
  }

  void write_in_redis(std::string_view options = "--appendonly yes") const {
    ServerProcess server(redis(options));
    EXPECT_EQ(SocketClient(server.port()).run("SET theirs 1"), Reply::ok());
    EXPECT_EQ(server.stop().code, 0);
  }

  TempDirectory directory_;
  std::optional<std::string> program_;
};

TEST_P(HandoverTest, RedisLoadsTheLogAfterSigtermAndSpillwayTakesItBack) {
  const Contents contents = fill_and_stop();
  EXPECT_EQ(contents.at("0 absolute"), "4000000000123 w");
  expect_contents(redis(), contents);
  expect_contents(spillway(), contents);
}

TEST_P(HandoverTest, RedisLoadsARewrittenLogAfterShutdown) {
  ServerProcess server(spillway("--appendfsync everysec"));
  write_varied_data(server);
  rewrite_base(server);
  write_varied_data(server);
  const Contents contents = contents_of(server);
  EXPECT_EQ(contents.at("0 counter"), "-1 14");

  SocketClient client(server.port());
  client.send("SHUTDOWN");
  EXPECT_EQ(client.receive_rest(), "");
  ASSERT_EQ(server.wait().code, 0);
  EXPECT_FALSE(std::filesystem::exists(directory_ / "appendonlydir/appendonly.aof.2.incr.aof"));
  expect_contents(redis(), contents);
}

TEST_P(HandoverTest, RedisLoadsALogThatWasRecoveredFromAKill) {
  write_varied_data(ServerProcess(spillway()));
  const Contents contents = fill_and_stop();
  EXPECT_EQ(contents.at("0 counter"), "-1 14");
  const std::string manifest = directory_ / "appendonlydir/appendonly.aof.manifest";
  const Exit checked = Process({"redis-check-aof", manifest}).wait();
  EXPECT_EQ(checked.code, 0) << checked.output;
  expect_contents(redis(), contents);
}

TEST_P(HandoverTest, WritesThatRedisAddedAreTakenUp) {
  Contents contents = fill_and_stop();
  write_in_redis("--appendonly yes --aof-timestamp-enabled yes");
  contents["0 theirs"] = "-1 1";
  expect_contents(spillway(), contents);
  expect_contents(redis(), contents);
}

TEST_P(HandoverTest, LogThatRedisRewroteIsImportedOnceTheStoreIsGone) {
  const Contents contents = fill_and_stop();
  ServerProcess server(redis());
  rewrite_base(server);
  stop(server);
  expect_refusal(spillway(), "move `store` out of the directory");
  std::filesystem::remove_all(directory_ / "store");
  expect_contents(spillway(), contents);
}

TEST_P(HandoverTest, DumpThatRedisSavedBesideOurDataIsRefusedUntilItIsGone) {
  const Contents contents = fill_and_stop("--save 3600 1");
  expect_contents(redis(""), contents);
  expect_contents(spillway(), contents);
  write_in_redis("--save 3600 1");
  expect_refusal(spillway("--appendonly yes"), "may hold writes that Redis took");
  std::filesystem::remove(directory_ / "dump.rdb");
  expect_contents(spillway(), contents);
}

TEST_P(HandoverTest, RedisRefusesTheLogOnlyWhileAppendonlyIsOff) {
  const Contents contents = fill_and_stop("--appendonly no");
  expect_refusal(redis(), "appendonly-is-off.no-base");
  expect_contents(spillway("--appendonly yes"), contents);
  expect_contents(redis(), contents);
}

TEST_P(HandoverTest, AppendonlyCanBeTurnedOffAndOnWhileServing) {
  ServerProcess server(spillway());
  SocketClient client(server.port());
  for (const char* line : {"CONFIG SET appendonly no", "CONFIG SET appendonly yes"}) {
    EXPECT_EQ(client.run(line), Reply::ok());
    write_varied_data(server);
  }
  expect_contents(redis(), stop(server));
}

TEST_P(HandoverTest, RedisOwnLogIsChosenOverItsDumpOnlyByTheSetting) {
  write_in_redis("--save 3600 1");
  ServerProcess logging(redis());
  write_varied_data(logging);
  const Contents logged = stop(logging);
  expect_refusal(spillway(), "either may be the newer");
  expect_contents(spillway("--appendonly yes"), logged);
}

TEST_P(HandoverTest, RedisOwnDumpIsChosenWithAppendonlyOff) {
  write_in_redis();
  ServerProcess saving(redis("--save 3600 1"));
  write_varied_data(saving);
  const Contents saved = stop(saving);
  expect_contents(spillway("--appendonly no"), saved);
  expect_contents(spillway(), saved);
}

INSTANTIATE_TEST_SUITE_P(, HandoverTest, testing::Values("debian", "redis", "valkey"),
                         [](const auto& peer) { return peer.param; });

}  // namespace
}  // namespace spillway
