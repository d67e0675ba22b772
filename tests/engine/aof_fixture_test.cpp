// Logs that Redis and Valkey wrote, judged by what those servers load from them.

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <sstream>
#include <string>

#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

namespace fs = std::filesystem;

void describe_hash(SocketClient& client, const std::string& key, std::ostream& out) {
  std::vector<std::string> fields = client.run_words({"HKEYS", key}).texts();
  std::ranges::sort(fields);
  for (const std::string& field : fields) {
    out << field << client.run_words({"HGET", key, field})
        << client.run_words({"HPEXPIRETIME", key, "FIELDS", "1", field});
  }
}

void describe_stream(SocketClient& client, const std::string& key, std::ostream& out) {
  out << client.run_words({"XRANGE", key, "-", "+"});
  for (const Reply& group : client.run_words({"XINFO", "GROUPS", key}).elements) {
    out << group << client.run_words({"XPENDING", key, group.elements.at(1).text});
  }
}

std::string describe(SocketClient& client, const std::string& key) {
  const std::string type = client.run_words({"TYPE", key}).text;
  std::ostringstream out;
  const Reply expiry = client.run_words({"PEXPIRETIME", key});
  // Redis 6.2 logs this key's time to live, which starts anew at each load.
  out << type << " " << (key == "log:restored" && expiry.number() > 0 ? "expires" : expiry.text);
  if (type == "string") out << client.run_words({"GET", key});
  if (type == "list") out << client.run_words({"LRANGE", key, "0", "-1"});
  if (type == "set") out << client.run_words({"SORT", key, "ALPHA"});
  if (type == "zset") out << client.run_words({"ZRANGE", key, "0", "-1", "WITHSCORES"});
  if (type == "hash") describe_hash(client, key, out);
  if (type == "stream") describe_stream(client, key, out);
  return out.str();
}

std::map<std::string, std::string> contents_of(const ServerProcess& server) {
  std::map<std::string, std::string> contents;
  SocketClient client(server.port());
  for (const Reply& library : client.run("FUNCTION LIST WITHCODE").elements) {
    contents["library " + library.elements.at(1).text] = library.elements.back().text;
  }
  for (int database = 0; database < 16; ++database) {
    client.run_words({"SELECT", std::to_string(database)});
    for (const std::string& key : client.run("KEYS *").texts()) {
      contents[std::to_string(database) + " " + key] = describe(client, key);
    }
  }
  return contents;
}

void place(const fs::path& fixture, const TempDirectory& directory) {
  const std::string target =
      directory / (fs::is_directory(fixture) ? "appendonlydir" : "appendonly.aof");
  fs::copy(fixture, target);
  for (const auto& entry : fs::recursive_directory_iterator(directory.path())) {
    fs::permissions(entry, fs::perms::owner_write, fs::perm_options::add);
  }
}

class AofFixtureTest : public testing::TestWithParam<std::string> {};

TEST_P(AofFixtureTest, ImportsToWhatItsServerLoads) {
  const char* const shared = std::getenv("SPILLWAY_SHARED");
  const auto peer =
      peer_server(GetParam().find("valkey") == std::string::npos ? "redis" : "valkey");
  if (shared == nullptr || *shared == '\0' || !peer) {
    GTEST_SKIP() << "SPILLWAY_SHARED or SPILLWAY_PEERS is not set.";
  }
  const TempDirectory theirs;
  const TempDirectory ours;
  for (const TempDirectory* directory : {&theirs, &ours}) {
    place(fs::path(shared) / "fixtures" / GetParam(), *directory);
  }
  const auto expected =
      contents_of(ServerProcess(redis_command(theirs.path(), "--appendonly yes", *peer)));
  auto imported = contents_of(ServerProcess(spillway_command(ours.path())));
  EXPECT_GE(expected.size(), 2);
  EXPECT_EQ(imported.size(), expected.size());
  for (const auto& [key, value] : expected) {
    EXPECT_TRUE(imported[key] == value) << key << "\n"
                                        << imported[key].substr(0, 500) << "\n"
                                        << value.substr(0, 500);
  }
}

INSTANTIATE_TEST_SUITE_P(
    , AofFixtureTest,
    testing::Values("generated/redis-6.2/aof-plain.aof", "generated/redis-6.2/aof-rdb-base.aof",
                    "generated/redis-7.0/aof-plain", "generated/redis-7.0/aof-rdb-base",
                    "generated/redis-7.2/aof-plain", "generated/redis-7.2/aof-rdb-base",
                    "generated/redis-7.4/aof-plain", "generated/redis-7.4/aof-rdb-base",
                    "generated/redis-8.8/aof-plain", "generated/redis-8.8/aof-rdb-base",
                    "generated/redis-8.8/aof-stream-idmp-nack", "generated/valkey-9.1/aof-plain",
                    "generated/valkey-9.1/aof-rdb-base", "public/valkey/rdb-preamble.aof"));

}  // namespace
}  // namespace spillway
