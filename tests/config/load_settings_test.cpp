#include "config/load_settings.h"

#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "config/setting_table.h"
#include "spillway/byte_buffer.h"

namespace spillway {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;
using Words = std::vector<std::string>;

// Each test runs in an empty folder, with a standard input of its own.
class LoadSettingsTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(::mkdtemp(folder_.data()), nullptr);
    fs::current_path(folder_);
  }

  void TearDown() override {
    std::cin.rdbuf(real_input_);
    fs::current_path(real_folder_);
    fs::remove_all(folder_);
  }

  static void write(const fs::path& name, std::string_view text) {
    fs::create_directories(fs::absolute(name).parent_path());
    std::ofstream(name) << text;
  }

  static Settings load(const Words& arguments) { return load_settings(arguments); }

  static std::string error_of(const Words& arguments) {
    try {
      load(arguments);
    } catch (const SettingError& error) {
      return error.what();
    }
    return "no error";
  }

  static std::string error_in_file(std::string_view text) {
    write("a.conf", text);
    return error_of({"a.conf"});
  }

  std::stringstream input_;

 private:
  std::string folder_ = testing::TempDir() + "spillway-settings-XXXXXX";
  fs::path real_folder_ = fs::current_path();
  std::streambuf* real_input_ = std::cin.rdbuf(input_.rdbuf());
};

TEST_F(LoadSettingsTest, OptionsOverrideStandardInputWhichOverridesTheFile) {
  write("a.conf", "port 1\ndatabases 1\nmaxclients 9\nmaxclients 1");
  input_ << "port 2\ndatabases 2";
  const Settings settings = load({"a.conf", "--port", "9", "--port", "3", "-"});
  EXPECT_EQ(settings.maxclients, 1U);
  EXPECT_EQ(settings.databases, 2U);
  EXPECT_EQ(settings.port, 3);
}

TEST_F(LoadSettingsTest, ADashMeansStandardInputOnlyFirstOrLast) {
  input_ << "port 2";
  EXPECT_EQ(load({"--logfile", "-", "--databases", "1"}).logfile, "-");
  EXPECT_EQ(load({"-", "--databases", "1"}).port, 2);
}

TEST_F(LoadSettingsTest, AnOptionMayHoldItsValueInTheSameWord) {
  const Settings settings = load({"--port 7000", "--logfile 'a b'", "--databases ", "3"});
  EXPECT_EQ(settings.port, 7000);
  EXPECT_EQ(settings.logfile, "a b");
  EXPECT_EQ(settings.databases, 3U);
}

TEST_F(LoadSettingsTest, AValueOnTheCommandLineIsTakenAsItIs) {
  for (const char* value : {"--port", "it's \"a\"\nport 1", ""}) {
    EXPECT_EQ(load({"--logfile", value}).logfile, value);
  }
}

TEST_F(LoadSettingsTest, AListMayComeAsSeveralWordsOrAsOne) {
  const Words both = {"10.0.0.1", "-::1"};
  EXPECT_EQ(load({"--bind", "10.0.0.1", "-::1", "--port", "1"}).bind, both);
  EXPECT_EQ(load({"--bind", "10.0.0.1  -::1"}).bind, both);
  EXPECT_EQ(load({"--bind", ""}).bind, Words{});
}

TEST_F(LoadSettingsTest, SnapshotsMayBeTurnedOffInEachOfRedisWays) {
  EXPECT_EQ(load({"--save", "", "--port", "1"}).port, 1);
  EXPECT_EQ(load({"--save", R"("")", "--port", "1"}).port, 1);
  EXPECT_EQ(load({"--save", "--port", "1"}).port, 1);
  EXPECT_EQ(load({"--port", "1", "--save"}).port, 1);
}

TEST_F(LoadSettingsTest, LinesOfSaveRulesAndOfOutputLimitsAddUp) {
  write("a.conf",
        "save 1 1\nsave ''\nsave 900 1\nsave 60 5 30 7\n"
        "client-output-buffer-limit normal 1 2 3\nclient-output-buffer-limit pubsub 4 5 6");
  const Settings settings = load({"a.conf", "--save", "10", "9"});
  EXPECT_EQ(find_setting("save")->get(settings), "900 1 60 5 30 7 10 9");
  EXPECT_EQ(find_setting("client-output-buffer-limit")->get(settings),
            "normal 1 2 3 slave 268435456 67108864 60 pubsub 4 5 6");
  EXPECT_TRUE(load({"a.conf", "--save", ""}).save_rules.empty());
}

TEST_F(LoadSettingsTest, AnUnsupportedValueThatIsOverriddenIsNoFault) {
  EXPECT_EQ(error_in_file("cluster-enabled yes"),
            R"("a.conf", line 1: "cluster-enabled": )"
            R"(Spillway has no cluster mode, so the value must be "no")");
  EXPECT_EQ(error_of({"a.conf", "--cluster-enabled", "no"}), "no error");
}

TEST_F(LoadSettingsTest, UsersAndRenamedCommandsAreKeptWithTheirPlaces) {
  write("a.conf", "USER ann on '>a b'\ninclude b.conf\nrename-command FLUSHALL \"\"");
  write("b.conf", "user ann off\nuser bob");
  const Settings settings = load({"a.conf"});
  ASSERT_EQ(settings.users.size(), 2U);
  EXPECT_EQ(settings.users[0].words, (Words{"ann", "on", ">a b"}));
  EXPECT_EQ(settings.users[1].place, R"("b.conf", line 2)");
  EXPECT_EQ(settings.renamed_commands.at(0).words, (Words{"FLUSHALL", ""}));
  EXPECT_EQ(settings.config_file, fs::absolute("a.conf").native());
}

TEST_F(LoadSettingsTest, OnlyRedisBloomMayBeLoaded) {
  EXPECT_EQ(load({"--loadmodule", "/lib/redisbloom.so", "initial_size", "400"}).bloom_initial_size,
            400U);
  EXPECT_EQ(error_in_file("loadmodule /redisbloom/rejson.so"),
            R"("a.conf", line 1: "loadmodule": Spillway cannot load "rejson.so": )"
            "it has RedisBloom built in, and no other module");
}

TEST_F(LoadSettingsTest, AFileAsPeopleSaveItReadsAsACleanOne) {
  const std::string text =
      "\xEF\xBB\xBF# it's a comment\n\n  MaxMemory\t1GB  \n\t# port 1\nAPPENDONLY No\n"
      "logfile \"a #\\x41\"\n";
  for (const char* line_end : {"\n", "\r\n", "\r"}) {
    write("a.conf", absl::StrReplaceAll(text, {{"\n", line_end}}));
    const Settings settings = load({"a.conf"});
    EXPECT_EQ(settings.maxmemory_bytes, kGiB);
    EXPECT_EQ(settings.port, 6379);
    EXPECT_FALSE(settings.appendonly);
    EXPECT_EQ(settings.logfile, "a #A");
  }
}

TEST_F(LoadSettingsTest, AnErrorNamesTheFileTheLineAndTheCause) {
  EXPECT_EQ(error_in_file("# one\r\n\r\nprot 1\r\n"),
            R"("a.conf", line 3: "prot": Spillway has no such setting)");
  EXPECT_EQ(error_in_file("port 1 # no comment here"),
            R"("a.conf", line 1: "port": wrong number of arguments)");
  EXPECT_EQ(error_in_file("port x\nport 1"),
            R"("a.conf", line 1: "port": argument couldn't be parsed into an integer)");
  EXPECT_EQ(error_in_file("\ndir \"a"), R"("a.conf", line 2: unbalanced quotes)");
  EXPECT_EQ(error_in_file("\xFF\xFE#\0\n\0"sv),
            R"("a.conf", line 1: holds a NUL byte; a config file is plain text in UTF-8)");
  EXPECT_EQ(error_of({"--port"}), R"(command line: "port": wrong number of arguments)");
  EXPECT_EQ(error_of({"-p", "1"}), R"(command line: "-p": Spillway has no such setting)");
}

TEST_F(LoadSettingsTest, AFileThatCannotBeReadIsAnError) {
  EXPECT_EQ(error_of({"b.conf"}),
            R"(command line: cannot open the config file "b.conf": No such file or directory)");
  EXPECT_EQ(error_of({"."}), R"(".": cannot be read: Is a directory)");
  write("big.conf", "");
  fs::resize_file("big.conf", kGiB);
  EXPECT_EQ(error_of({"big.conf"}), R"("big.conf": larger than 64 MiB)");
}

TEST_F(LoadSettingsTest, NoErrorShowsAPassword) {
  EXPECT_EQ(error_in_file("requirepass hunter 2"),
            R"("a.conf", line 1: "requirepass": wrong number of arguments)");
  EXPECT_EQ(error_in_file("requirepass 'hunter2"), R"("a.conf", line 1: unbalanced quotes)");
  EXPECT_EQ(error_of({"--requirepass=hunter2"}),
            R"(command line: "requirepass=...": Spillway has no such setting)");
}

TEST_F(LoadSettingsTest, IncludedFilesAreReadInPlaceAndInOrder) {
  write("a.conf", "port 1\nINCLUDE d/*.conf\ninclude none/*.conf\nmaxclients 1");
  write("d/2.conf", "databases 3");
  write("d/1.conf", "port 2\ndatabases 2\nmaxclients 2");
  const Settings settings = load({"a.conf"});
  EXPECT_EQ(settings.port, 2);
  EXPECT_EQ(settings.databases, 3U);
  EXPECT_EQ(settings.maxclients, 1U);
}

TEST_F(LoadSettingsTest, RelativePathsStartFromTheDirReadSoFar) {
  write("a.conf", "dir d[1]\ninclude b.conf\ninclude c*.conf");
  write("d[1]/b.conf", "port 2");
  write("d[1]/c.conf", "databases 3");
  const Settings settings = load({"a.conf", "--dir", "inner"});
  EXPECT_EQ(settings.port, 2);
  EXPECT_EQ(settings.databases, 3U);
  EXPECT_EQ(settings.dir, "d[1]/inner");
  EXPECT_EQ(load({"a.conf", "--dir", "/data"}).dir, "/data");
}

TEST_F(LoadSettingsTest, ABadIncludeNamesTheFileAtFault) {
  write("b.conf", "\nport");
  EXPECT_EQ(error_in_file("include b.conf"),
            R"("b.conf", line 2: "port": wrong number of arguments)");
  EXPECT_EQ(error_in_file("include c.conf"),
            R"("a.conf", line 1: cannot open the config file "c.conf": No such file or directory)");
  EXPECT_EQ(error_in_file("include a.conf"),
            R"("a.conf", line 1: "include": nested more than 16 deep)");
}

}  // namespace
}  // namespace spillway
