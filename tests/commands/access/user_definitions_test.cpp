#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "commands/access/access_control.h"
#include "config/load_settings.h"
#include "config/setting.h"
#include "support/engine_harness.h"

namespace spillway {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kOddRules =
    R"-(on >pw %R~* %W~* "~a\"b" "~\xff)" &c +@read -get +select|0 (+set %W~w &*) ())-";

class AclFileTest : public testing::Test {
 protected:
  AclFileTest() {
    write_file(path, "");
    harness.stop();
    harness.start("--aclfile users.acl");
  }

  Reply load(std::string_view text) {
    write_file(path, text);
    return harness.run("ACL LOAD");
  }

  EngineHarness harness;
  const std::string path = harness.directory / "users.acl";
};

TEST_F(AclFileTest, SavedUsersComeBackAfterARestart) {
  ASSERT_EQ(harness.run("ACL SETUSER ann " + std::string(kOddRules)), Reply::ok());
  const Reply users = harness.run("ACL LIST");
  EXPECT_EQ(harness.run("ACL SAVE"), Reply::ok());
  harness.crash();
  harness.start();
  EXPECT_EQ(harness.run("ACL LIST"), users);
  EXPECT_THAT(harness.engine().services().access->config_lines(), testing::IsEmpty());
}

TEST_F(AclFileTest, FileAsPeopleSaveItReadsAsACleanOne) {
  const std::string hash(64, 'a');
  ASSERT_EQ(load("user ann on #" + hash + " ~Key +get (+set ~b)\nuser bob off\n"), Reply::ok());
  const Reply clean = harness.run("ACL LIST");
  ASSERT_EQ(load(""), Reply::ok());
  EXPECT_EQ(load("\xEF\xBB\xBF# Staff\r\n\r\n  USER ann\tON  #" + std::string(64, 'A') +
                 " ~Key +GET ( +Set ~b ) \r\n \r\nUser bob Off"),
            Reply::ok());
  EXPECT_EQ(harness.run("ACL LIST"), clean);
}

TEST_F(AclFileTest, FileWithAFaultChangesNothingAndNamesTheLineButNoPassword) {
  ASSERT_EQ(load("user ann on\n"), Reply::ok());
  const Reply before = harness.run("ACL LIST");
  for (const char* line : {"user bob", "user", "users cy", "user cy >my secret", "user cy <secret",
                           "user cy (>secret", "user cy +nope", "secret"}) {
    const Reply reply = load(std::string("user bob on\n\n") + line);
    EXPECT_THAT(reply.text, HasSubstr("line 3")) << line;
    EXPECT_THAT(reply.text, Not(HasSubstr("secret")));
    EXPECT_EQ(harness.run("ACL LIST"), before);
  }
  harness.stop();
  EXPECT_THROW(harness.start(), SettingError);
}

TEST_F(AclFileTest, LoadDisconnectsOnlyTheClientsOfUsersThatAreGone) {
  ASSERT_EQ(load("user ann on nopass +@all\nuser bob on nopass +@all"), Reply::ok());
  const std::shared_ptr<TestClient> ann = harness.connect();
  const std::shared_ptr<TestClient> bob = harness.connect();
  ann->send("AUTH ann any");
  bob->send("AUTH bob any");
  ASSERT_EQ(harness.await_reply(*ann), Reply::ok());
  ASSERT_EQ(harness.await_reply(*bob), Reply::ok());
  ASSERT_EQ(load("user ann on nopass +echo"), Reply::ok());
  EXPECT_TRUE(bob->hung_up);
  ann->send("PING");
  EXPECT_THAT(harness.await_reply(*ann).text, HasSubstr("NOPERM"));
}

TEST_F(AclFileTest, RequirepassHoldsUnlessTheFileDefinesTheDefaultUser) {
  harness.run("CONFIG SET requirepass secret");
  ASSERT_EQ(load("user ann on"), Reply::ok());
  EXPECT_FALSE(harness.engine().services().access->open_to_all());
  EXPECT_EQ(harness.run("AUTH secret"), Reply::ok());
  ASSERT_EQ(load("user default on >other +@all"), Reply::ok());
  EXPECT_TRUE(harness.run("AUTH secret").is_error());
}

TEST(UserLinesTest, ConfigLinesDefineTheSameUsersAgain) {
  EngineHarness harness("--requirepass secret");
  ASSERT_EQ(harness.run("AUTH secret"), Reply::ok());
  ASSERT_EQ(harness.run("ACL SETUSER ann " + std::string(kOddRules)), Reply::ok());
  const AccessControl& access = *harness.engine().services().access;
  ASSERT_THAT(access.config_lines(), ElementsAre(testing::StartsWith("user ann ")));
  harness.run("ACL SETUSER default -flushall");

  Settings settings = default_settings();
  for (const std::string& line : access.config_lines()) {
    const std::vector<std::string> words = words_of(line);
    settings.users.push_back({{words.begin() + 1, words.end()}, "a line"});
  }
  std::vector<std::string> lines;
  for (const auto& [name, user] : read_users(settings, harness.files)) {
    lines.push_back(acl_file_line(*user));
  }
  EXPECT_EQ(lines, harness.run("ACL LIST").texts());

  settings.aclfile = "users.acl";
  EXPECT_THROW(read_users(settings, harness.files), SettingError);
}

}  // namespace
}  // namespace spillway
