// Each archive in released/ is a folder that a release left behind when it was killed.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

void unpack(const std::string& name, const TempDirectory& directory) {
  const std::string archive = SPILLWAY_SOURCE_DIR "/tests/server/released/" + name + ".tar.gz";
  ASSERT_EQ(
      Process({"tar", "--no-same-owner", "-xzf", archive, "-C", directory.path()}).wait().code, 0);
}

TEST(ReleasedFormatTest, Format1OpensWholeAndTakesCollections) {
  const TempDirectory directory;
  unpack("format-1", directory);
  for (const int start : {1, 2}) {
    ServerProcess server(spillway_command(directory.path()));
    SocketClient client(server.port());
    EXPECT_EQ(client.run("MGET plain expiring replaced"), Reply::bulks({"value", "soon", "new"}));
    EXPECT_EQ(client.run("PEXPIRETIME expiring"), Reply::integer(99'999'999'999'999));
    EXPECT_EQ(client.run("GETRANGE long 1499999 1500003"), Reply::bulk(std::string("\0end!", 5)));
    EXPECT_EQ(client.run("APPEND long ?"), Reply::integer(1'500'004 + start));
    EXPECT_EQ(client.run("DBSIZE"), Reply::integer(4));
    client.run("SELECT 3");
    EXPECT_EQ(client.run("GET counter"), Reply::bulk("42"));
    EXPECT_EQ(client.run("RPUSH list element"), Reply::integer(start));
    EXPECT_EQ(server.stop().code, 0);
  }
}

// Format 2 has a packed and a paged collection of each type, in a database that is in the store
// and in one that is only in the log's tail. Their elements are numbered from 0.
constexpr int kPackedSize = 3;
constexpr int kPagedSize = 600;

std::string element(int number) { return fmt::format("{:.>20}", number); }

std::vector<std::string> sorted(std::vector<std::string> texts) {
  std::ranges::sort(texts);
  return texts;
}

void expect_collections(SocketClient& client, const std::string& form, int size) {
  std::vector<std::string> elements;
  std::vector<std::string> numbers;
  std::vector<std::string> pairs;
  std::vector<Reply> entries;
  for (int number = 0; number < size; ++number) {
    elements.push_back(element(number));
    numbers.push_back(std::to_string(number));
    pairs.insert(pairs.end(), {elements.back(), numbers.back()});
    entries.push_back(Reply::array(
        {Reply::bulk(fmt::format("1-{}", number)), Reply::bulks({"f", elements.back()})}));
  }
  EXPECT_EQ(client.run("LRANGE list-" + form + " 0 -1").texts(), elements);
  EXPECT_EQ(sorted(client.run("SMEMBERS set-" + form).texts()), sorted(elements));
  EXPECT_EQ(sorted(client.run("SMEMBERS integers-" + form).texts()), sorted(numbers));
  EXPECT_EQ(client.run("ZRANGE zset-" + form + " 0 -1 WITHSCORES").texts(), pairs);
  EXPECT_EQ(client.run("ZRANK zset-" + form + " " + elements.back()), Reply::integer(size - 1));

  std::vector<std::string> request = {"HMGET", "hash-" + form};
  request.insert(request.end(), elements.begin(), elements.end());
  EXPECT_EQ(client.run_words(request).texts(), numbers);
  EXPECT_EQ(client.run("HLEN hash-" + form), Reply::integer(size));
  EXPECT_EQ(
      client.run(fmt::format("HPEXPIRETIME hash-{} FIELDS 2 {} {}", form, element(0), element(1))),
      Reply::array({Reply::integer(-1), Reply::integer(9'999'999'999'999)}));

  EXPECT_EQ(client.run("XRANGE stream-" + form + " - +"), Reply::array(entries));
  EXPECT_EQ(client.run("XPENDING stream-" + form + " group"),
            Reply::array({Reply::integer(2), Reply::bulk("1-0"), Reply::bulk("1-1"),
                          Reply::array({Reply::bulks({"reader", "2"})})}));
}

void expect_database(SocketClient& client) {
  expect_collections(client, "packed", kPackedSize);
  expect_collections(client, "paged", kPagedSize);
  EXPECT_EQ(client.run("MGET plain expiring"), Reply::bulks({"value", "soon"}));
  EXPECT_EQ(client.run("PEXPIRETIME expiring"), Reply::integer(99'999'999'999'999));
  EXPECT_EQ(client.run("GET long"), Reply::bulk("start" + std::string(99'995, '\0') + "end"));
  EXPECT_EQ(client.run("PFCOUNT visitors"), Reply::integer(3));
  EXPECT_EQ(client.run("GEOHASH places Oslo"), Reply::bulks({"u4xsud7cj10"}));
  EXPECT_EQ(client.run("DBSIZE"), Reply::integer(17));
}

TEST(ReleasedFormatTest, Format2OpensWhole) {
  const TempDirectory directory;
  unpack("format-2", directory);
  for (const int start : {1, 2}) {
    ServerProcess server(spillway_command(directory.path()));
    SocketClient client(server.port());
    for (const char* selection : {"SELECT 0", "SELECT 1"}) {
      SCOPED_TRACE(selection);
      client.run(selection);
      expect_database(client);
    }
    // The log's tail has edited one key of the store, and deleted another.
    client.run("SELECT 2");
    EXPECT_EQ(client.run("KEYS *"), Reply::bulks({"edited"}));
    EXPECT_EQ(client.run("LRANGE edited 299 301"),
              Reply::bulks({element(299), "new", element(301)}));
    EXPECT_EQ(client.run("RPUSH edited more"), Reply::integer(kPagedSize + start));
    EXPECT_EQ(server.stop().code, 0);
  }
}

}  // namespace
}  // namespace spillway
