// Each archive in released/ is a folder that a release left behind when it was killed.

#include <gtest/gtest.h>

#include <string>

#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

TEST(ReleasedFormatTest, Format1OpensWholeAndTakesCollections) {
  const TempDirectory directory;
  const std::string archive = SPILLWAY_SOURCE_DIR "/tests/server/released/format-1.tar.gz";
  ASSERT_EQ(
      Process({"tar", "--no-same-owner", "-xzf", archive, "-C", directory.path()}).wait().code, 0);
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

}  // namespace
}  // namespace spillway
