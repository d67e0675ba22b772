#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "commands/access/access_control.h"
#include "support/engine_harness.h"

namespace spillway {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

const Reply kWrongPassword =
    Reply::error("WRONGPASS invalid username-password pair or user is disabled.");
const Reply kNoAuth = Reply::error("NOAUTH Authentication required.");
const Reply kNoKey = Reply::error("NOPERM No permissions to access a key");
const Reply kNoChannel = Reply::error("NOPERM No permissions to access a channel");

Reply no_command(const std::string& name) {
  return Reply::error("NOPERM User ann has no permissions to run the '" + name + "' command");
}

Reply field(const Reply& map, std::string_view name) {
  for (std::size_t index = 0; index < map.elements.size(); index += 2) {
    if (map.elements[index].text == name) return map.elements[index + 1];
  }
  return Reply::null();
}

// The harness's own client administers, and a second one is the user "ann".
class AclTest : public testing::Test {
 protected:
  Reply admin(std::string_view line) { return harness.run(line); }
  Reply run(std::string_view line) {
    client->send(line);
    return harness.await_reply(*client);
  }
  void log_in_with(const std::string& rules) {
    ASSERT_EQ(admin("ACL SETUSER ann reset on nopass " + rules), Reply::ok());
    ASSERT_EQ(run("AUTH ann any"), Reply::ok());
  }
  Reply newest_denial() { return admin("ACL LOG 1").elements.at(0); }

  EngineHarness harness;
  std::shared_ptr<TestClient> client = harness.connect();
};

TEST_F(AclTest, RequirepassHoldsForNewConnectionsAndAfterReset) {
  EXPECT_THAT(run("AUTH a").text, StartsWith("ERR AUTH <password> called without any password"));
  ASSERT_EQ(admin(R"(CONFIG SET requirepass "a\x00b")"), Reply::ok());
  EXPECT_EQ(run("PING"), Reply::status("PONG"));
  EXPECT_EQ(run("RESET"), Reply::status("RESET"));
  EXPECT_EQ(run("PING"), kNoAuth);

  client = harness.connect();
  EXPECT_EQ(run("GET a"), kNoAuth);
  EXPECT_EQ(run("AUTH a"), kWrongPassword);
  EXPECT_EQ(run("AUTH a b c"), Reply::error("ERR syntax error"));
  EXPECT_EQ(run(R"(AUTH "a\x00b")"), Reply::ok());
  EXPECT_EQ(run("ACL WHOAMI"), Reply::bulk("default"));
}

TEST_F(AclTest, OnlyTheCurrentPasswordsOfAnEnabledUserAreAccepted) {
  admin("ACL SETUSER ann >one >two +acl");
  EXPECT_EQ(run("AUTH ann one"), kWrongPassword);
  admin("ACL SETUSER ann on <two");
  EXPECT_EQ(run("AUTH ann two"), kWrongPassword);
  EXPECT_EQ(run("AUTH nobody one"), kWrongPassword);
  EXPECT_FALSE(run("HELLO 2 AUTH ann one").is_error());
  EXPECT_EQ(run("AUTH default2 one"), kWrongPassword);
  EXPECT_EQ(run("ACL WHOAMI"), Reply::bulk("ann"));
  EXPECT_THAT(field(admin("ACL GETUSER ann"), "passwords").texts(),
              ElementsAre("7692c3ad3540bb803c020b3aee66cd8887123234ea0c6e7143c0add73ff431ed"));
}

TEST_F(AclTest, LaterCommandRulesOverrideEarlierOnes) {
  log_in_with("~* +@string -set +client -client|kill +select|2 +GET -cluster");
  EXPECT_EQ(run("GET a"), Reply::null());
  EXPECT_EQ(run("SET a 1"), no_command("set"));
  EXPECT_EQ(run("CLIENT GETNAME"), Reply::null());
  EXPECT_EQ(run("CLIENT KILL ID 99"), no_command("client|kill"));
  EXPECT_EQ(run("SELECT 1"), no_command("select"));
  EXPECT_EQ(run("SELECT 2"), Reply::ok());
  admin("ACL SETUSER ann -select -client +set");
  EXPECT_EQ(run("SELECT 2"), no_command("select"));
  EXPECT_EQ(field(admin("ACL GETUSER ann"), "commands").text,
            "-@all +@string +get -cluster -select -client +set");
}

TEST_F(AclTest, KeysNeedWhatTheCommandDoesWithThem) {
  log_in_with("+@all %R~r* %W~w* ~b*");
  EXPECT_EQ(run("SET w 1"), Reply::ok());
  EXPECT_EQ(run("SET w 1 GET"), kNoKey);
  EXPECT_EQ(run("SET r 1"), kNoKey);
  EXPECT_EQ(run("STRLEN w"), Reply::integer(1));
  EXPECT_EQ(run("EXISTS r other"), kNoKey);
  EXPECT_EQ(run("COPY r w"), Reply::integer(0));
  EXPECT_EQ(run("COPY w b"), kNoKey);
  EXPECT_EQ(run("MSET b other w other"), Reply::ok());
}

TEST_F(AclTest, OneSelectorMustAllowAllOfACommand) {
  log_in_with("+get ~a (+mget ~a ~b) \"(+mget ~c)\"");
  EXPECT_FALSE(run("MGET a b").is_error());
  EXPECT_FALSE(run("MGET c").is_error());
  EXPECT_EQ(run("GET b"), kNoKey);
  EXPECT_EQ(run("MGET a b c"), kNoKey);
  EXPECT_EQ(admin("ACL DRYRUN ann MGET a b c"),
            Reply::bulk("User ann has no permissions to access the 'c' key"));
}

TEST_F(AclTest, OptionsCannotHideAKeyFromTheRules) {
  log_in_with("+@all ~mine* ~store ~streams");
  for (const char* line :
       {"GEORADIUS mine 0 0 1 m STORE mine2 STORE other",
        "GEORADIUS mine 0 0 1 m STOREDIST mine2 STOREDIST other",
        "GEORADIUS mine 0 0 1 m STOREDIST store STORE other",
        "GEORADIUSBYMEMBER mine a 1 m STORE mine2 STORE other", "SORT mine STORE mine2 STORE other",
        "SORT mine BY store STORE other", "XREADGROUP COUNT 1 GROUP streams mine STREAMS other >",
        "XREADGROUP NOACK GROUP g streams STREAMS other >"}) {
    EXPECT_EQ(run(line), kNoKey) << line;
  }
  EXPECT_EQ(run("GEORADIUS mine 0 0 1 m STORE store"), Reply::integer(0));
}

TEST_F(AclTest, SortPatternsNeedTheRightToReadEveryKey) {
  log_in_with("+@all ~list ~v* (+get ~*)");
  EXPECT_EQ(run("SORT list BY v*"),
            Reply::error("ERR BY option of SORT denied due to insufficient ACL permissions."));
  EXPECT_EQ(run("SORT_RO list GET v*"),
            Reply::error("ERR GET option of SORT denied due to insufficient ACL permissions."));
  EXPECT_EQ(run("SORT list BY nosort"), Reply::array({}));
  admin("ACL SETUSER ann %R~*");
  EXPECT_EQ(run("SORT list BY v* GET w*"), Reply::array({}));
}

TEST_F(AclTest, SubscriberStaysOnlyWhileItMayHaveItsChannels) {
  log_in_with("+@all &news.*");
  EXPECT_EQ(run("PUBLISH news.a anything"), Reply::integer(0));
  EXPECT_EQ(run("SPUBLISH other news.a"), kNoChannel);
  EXPECT_EQ(run("SUBSCRIBE news.a other"), kNoChannel);
  EXPECT_EQ(run("PSUBSCRIBE news.a*"), kNoChannel);
  EXPECT_FALSE(run("PSUBSCRIBE news.*").is_error());
  admin("ACL SETUSER ann resetchannels (&news.*)");
  EXPECT_FALSE(client->hung_up);
  admin("ACL SETUSER ann clearselectors &news.a");
  EXPECT_TRUE(client->hung_up);
}

TEST_F(AclTest, DeletedUserRunsNothingMore) {
  log_in_with("+@all ~*");
  EXPECT_EQ(admin("ACL DELUSER ann default"),
            Reply::error("ERR The 'default' user cannot be removed"));
  for (const char* line : {"MULTI", "ACL DELUSER ann nobody", "SET a 1"}) run(line);
  const Reply results = run("EXEC");
  EXPECT_EQ(results.elements.at(0), Reply::integer(1));
  EXPECT_THAT(results.elements.at(1).text, StartsWith("NOPERM ACLs rules changed"));
  EXPECT_TRUE(client->session.closing);
  EXPECT_EQ(admin("EXISTS a"), Reply::integer(0));
}

TEST_F(AclTest, BlockedClientIsCheckedAgainWhenItIsServed) {
  log_in_with("+@all ~*");
  client->send("BLPOP jobs 0");
  admin("ACL SETUSER ann resetkeys");
  admin("RPUSH jobs a");
  EXPECT_EQ(harness.await_reply(*client), kNoKey);
  EXPECT_EQ(admin("LLEN jobs"), Reply::integer(1));
}

TEST_F(AclTest, BadRuleChangesNothingAndItsErrorHoldsNoPassword) {
  admin("ACL SETUSER ann on");
  const Reply before = admin("ACL LIST");
  for (const char* rules : {"<secret", "#secret", "!secret", "(+get >secret)", "(>secret", "+nope",
                            "-get|a", "+config|get|a", "\"+get|a b\"", "%~a", "~* ~a", "&* &a",
                            "(on)", "\"(~a) +get)\"", "\"~a\\nb\""}) {
    const Reply reply = admin(std::string("ACL SETUSER ann off ") + rules);
    EXPECT_TRUE(reply.is_error()) << rules;
    EXPECT_THAT(reply.text, testing::Not(HasSubstr("secret")));
  }
  EXPECT_TRUE(admin("ACL SETUSER \"a b\"").is_error());
  EXPECT_TRUE(admin("ACL SETUSER \"\"").is_error());
  EXPECT_EQ(admin("ACL LIST"), before);
}

TEST_F(AclTest, LogGroupsRecentRepeatsAndIsBounded) {
  log_in_with("+get +multi");
  run("GET a");
  run("AUTH bob secret");
  run("GET a");
  Reply entry = newest_denial();
  EXPECT_EQ(field(entry, "count"), Reply::integer(2));
  EXPECT_EQ(field(entry, "reason").text, "key");
  EXPECT_EQ(field(entry, "object").text, "a");
  EXPECT_THAT(field(entry, "client-info").text, HasSubstr("cmd=get user=ann"));

  harness.clock.advance(std::chrono::seconds(61));
  run("GET a");
  EXPECT_EQ(field(newest_denial(), "entry-id"), Reply::integer(2));
  admin("CONFIG SET acllog-max-len 2");
  run("MULTI");
  run("GET " + std::string(10 * DenialLog::kNameBytesMax, 'k'));
  entry = newest_denial();
  EXPECT_EQ(field(entry, "context").text, "multi");
  EXPECT_EQ(field(entry, "object").text.size(), DenialLog::kNameBytesMax);
  EXPECT_EQ(admin("ACL LOG").elements.size(), 2U);

  const DenialCounts& counts = harness.engine().services().access->denials();
  EXPECT_EQ(counts.key, 4U);
  EXPECT_EQ(counts.auth, 1U);
  EXPECT_EQ(admin("ACL LOG RESET"), Reply::ok());
  EXPECT_EQ(admin("ACL LOG"), Reply::array({}));
}

TEST_F(AclTest, GenpassRoundsUpToWholeDigits) {
  EXPECT_THAT(admin("ACL GENPASS").text, testing::MatchesRegex("[0-9a-f]{64}"));
  EXPECT_NE(admin("ACL GENPASS"), admin("ACL GENPASS"));
  EXPECT_EQ(admin("ACL GENPASS 9").text.size(), 3U);
  EXPECT_TRUE(admin("ACL GENPASS 4097").is_error());
}

TEST_F(AclTest, EveryCategoryThatIsListedCanBeUsed) {
  for (const std::string& category : admin("ACL CAT").texts()) {
    EXPECT_EQ(admin("ACL SETUSER ann +@" + category), Reply::ok());
  }
  EXPECT_THAT(admin("ACL CAT Admin").texts(), testing::Contains("acl|setuser"));
  EXPECT_EQ(admin("ACL CAT all"), Reply::error("ERR Unknown category 'all'"));
}

}  // namespace
}  // namespace spillway
