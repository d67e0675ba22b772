#include "conversation.h"

namespace spillway {
namespace {

class ConnectionTest : public CommandTest {};
SPILLWAY_TEST_IN_EVERY_MODE(ConnectionTest);

TEST_P(ConnectionTest, PingAndEchoAnswer) {
  EXPECT_EQ(run("PING"), Reply::status("PONG"));
  EXPECT_EQ(run("PING there"), Reply::bulk("there"));
  EXPECT_EQ(run("PING a b"), Reply::error("ERR wrong number of arguments for 'ping' command"));
  EXPECT_EQ(run("ECHO ''"), Reply::bulk(""));
}

TEST_P(ConnectionTest, SelectKeepsDatabasesApart) {
  run("SET a 1");
  EXPECT_EQ(run("SELECT 15"), Reply::ok());
  EXPECT_EQ(run("GET a"), Reply::null());
  EXPECT_EQ(run("SELECT 16"), Reply::error("ERR DB index is out of range"));
  EXPECT_EQ(run("SELECT first"), kNotInteger);
  EXPECT_EQ(
      run("SELECT 2147483648"),
      Reply::error("ERR value is out of range, value must between -2147483648 and 2147483647"));
}

TEST_P(ConnectionTest, HelloSwitchesTheProtocol) {
  const Reply greeting = run("HELLO 3 AUTH default any SETNAME worker");
  EXPECT_EQ(greeting.marker, '%');
  EXPECT_THAT(greeting.texts(),
              ElementsAre("server", "redis", "version", "8.8.0", "proto", "3", "id", testing::_,
                          "mode", "standalone", "role", "master", "modules", ""));
  EXPECT_EQ(greeting.elements.back(), run("MODULE LIST"));
  EXPECT_EQ(harness.client().session.name, "worker");
  EXPECT_EQ(run("HELLO"), greeting);
  EXPECT_EQ(run("GET a"), Reply::resp3_null());
  run("HELLO 2");
  EXPECT_EQ(run("GET a"), Reply::null());
}

TEST_P(ConnectionTest, RefusedHelloChangesNothing) {
  EXPECT_EQ(run("HELLO 4"), Reply::error("NOPROTO unsupported protocol version"));
  EXPECT_EQ(run("HELLO new"),
            Reply::error("ERR Protocol version is not an integer or out of range"));
  EXPECT_EQ(run("HELLO 3 AUTH default"), Reply::error("ERR Syntax error in HELLO option 'AUTH'"));
  EXPECT_EQ(
      run("HELLO 3 SETNAME 'a b'"),
      Reply::error("ERR Client names cannot contain spaces, newlines or special characters."));
  EXPECT_EQ(run("HELLO 3 SETNAME worker AUTH admin secret"),
            Reply::error("WRONGPASS invalid username-password pair or user is disabled."));
  EXPECT_EQ(harness.client().session.name, "");
  EXPECT_EQ(run("GET a"), Reply::null());
}

TEST_P(ConnectionTest, LineBreaksInAnErrorCannotForgeAReply) {
  EXPECT_EQ(run(R"(HELLO 2 "\r\n+OK")"), Reply::error("ERR Syntax error in HELLO option '  +OK'"));
  EXPECT_EQ(run("PING"), Reply::status("PONG"));
}

TEST_P(ConnectionTest, QuitEndsTheConnection) {
  EXPECT_EQ(run("QUIT"), Reply::ok());
  EXPECT_TRUE(harness.client().session.closing);
}

}  // namespace
}  // namespace spillway
