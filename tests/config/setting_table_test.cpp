#include "config/setting_table.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "config/load_settings.h"
#include "spillway/byte_buffer.h"

namespace spillway {
namespace {

using namespace std::string_view_literals;
using testing::HasSubstr;

class SettingTableTest : public testing::Test {
 protected:
  // The value as it reads back, or the cause of the refusal.
  std::string set(std::string_view name, std::string_view value) {
    const Setting& row = *find_setting(name);
    try {
      row.set(settings_, value);
    } catch (const SettingError& error) {
      return error.what();
    }
    return row.get(settings_);
  }

  Settings settings_ = default_settings();
};

TEST_F(SettingTableTest, DefaultsAreDurableAndPrivate) {
  EXPECT_EQ(settings_.bind, (std::vector<std::string>{"127.0.0.1", "-::1"}));
  EXPECT_EQ(settings_.port, 6379);
  EXPECT_TRUE(settings_.protected_mode);
  EXPECT_EQ(settings_.enable_debug_command, DebugAccess::kNo);
  EXPECT_TRUE(settings_.appendonly);
  EXPECT_EQ(settings_.appendfsync, FsyncPolicy::kAlways);
  EXPECT_EQ(settings_.maxmemory_policy, MemoryPolicy::kNoEviction);
  EXPECT_EQ(settings_.loglevel, LogLevel::kNotice);
  EXPECT_EQ(settings_.auto_aof_rewrite_min_bytes, kGiB);
  EXPECT_EQ(settings_.dir, ".");
}

TEST_F(SettingTableTest, EachRowIsFoundAndTakesWhatItPrints) {
  for (const Setting& row : all_settings()) {
    EXPECT_EQ(find_setting(row.name), &row);
    EXPECT_EQ(find_setting(row.alias), row.alias.empty() ? nullptr : &row);
    const std::string printed = row.get(settings_);
    EXPECT_EQ(set(row.name, printed), printed);
  }
  EXPECT_EQ(find_setting("MaxMemory"), find_setting("maxmemory"));
  EXPECT_EQ(find_setting(""), nullptr);
}

TEST_F(SettingTableTest, ChoicesNameTheirEnumerators) {
  EXPECT_EQ(set("appendfsync", "EverySec"), "everysec");
  EXPECT_EQ(settings_.appendfsync, FsyncPolicy::kEverySecond);
  EXPECT_EQ(set("maxmemory-policy", "volatile-ttl"), "volatile-ttl");
  EXPECT_EQ(settings_.maxmemory_policy, MemoryPolicy::kVolatileTtl);
  EXPECT_EQ(set("maxmemory-policy", "allkeys-lfu"), "allkeys-lfu");
  EXPECT_EQ(settings_.maxmemory_policy, MemoryPolicy::kAllKeysLfu);
  EXPECT_EQ(set("enable-debug-command", "local"), "local");
  EXPECT_EQ(settings_.enable_debug_command, DebugAccess::kLocal);
}

TEST_F(SettingTableTest, MemoryUnitsAreDecimalWithoutABAndBinaryWithOne) {
  EXPECT_EQ(set("maxmemory", "7b"), "7");
  EXPECT_EQ(set("maxmemory", "2k"), "2000");
  EXPECT_EQ(set("maxmemory", "2Kb"), "2048");
  EXPECT_EQ(set("maxmemory", "2M"), "2000000");
  EXPECT_EQ(set("maxmemory", "2mb"), "2097152");
  EXPECT_EQ(set("maxmemory", "5g"), "5000000000");
  EXPECT_EQ(set("maxmemory", "010GB"), "10737418240");
}

TEST_F(SettingTableTest, MemoryThatOverflowsIsRefusedInsteadOfWrapping) {
  EXPECT_EQ(set("maxmemory", "18446744073709551615"), "18446744073709551615");
  for (const char* value : {"18446744073709551616", "17179869184gb"}) {
    EXPECT_EQ(set("maxmemory", value),
              "argument must be between 0 and 18446744073709551615 inclusive");
  }
}

TEST_F(SettingTableTest, BadValuesGetRedisErrors) {
  for (const char* value : {"-1", "1.5gb", "1 gb", "1tb", "10%"}) {
    EXPECT_EQ(set("maxmemory", value), "argument must be a memory value") << value;
  }
  for (const char* value : {"", "010", "1k"}) {
    EXPECT_EQ(set("maxclients", value), "argument couldn't be parsed into an integer") << value;
  }
  EXPECT_EQ(set("port", "65536"), "argument must be between 0 and 65535 inclusive");
  EXPECT_EQ(set("maxmemory-samples", "0"), "argument must be between 1 and 64 inclusive");
  EXPECT_EQ(set("proto-max-bulk-len", "1m"),
            "argument must be between 1048576 and 2147483648 inclusive");
  EXPECT_EQ(set("appendonly", "true"), "argument must be 'yes' or 'no'");
  EXPECT_EQ(set("appendfsync", "never"),
            "argument(s) must be one of the following: everysec, always, no");
  EXPECT_EQ(set("bind", "a b c d e f g h i j k l m n o p q"), "Too many bind addresses specified.");
}

TEST_F(SettingTableTest, APathMustNameSomething) {
  EXPECT_EQ(set("dir", ""), "argument must not be empty");
  EXPECT_EQ(set("logfile", "a\0b"sv), "argument must not contain a NUL byte");
}

TEST_F(SettingTableTest, AFileInDirIsNamedWithoutAPath) {
  EXPECT_EQ(set("appenddirname", "Old"), "Old");
  EXPECT_EQ(set("appenddirname", ".."), "appenddirname can't be a path, just a dirname");
  EXPECT_EQ(set("dbfilename", "../dump.rdb"), "dbfilename can't be a path, just a filename");
  EXPECT_EQ(set("appendfilename", ""), "appendfilename can't be empty");
}

TEST_F(SettingTableTest, EventLettersPrintInRedisOrder) {
  EXPECT_EQ(set("notify-keyspace-events", "VITSmEKconag"), "ganocKEmSTIV");
  EXPECT_EQ(set("notify-keyspace-events", "Eg$lshzxetda"), "AE");
  EXPECT_EQ(set("notify-keyspace-events", "nA"), "An");
  EXPECT_EQ(set("notify-keyspace-events", "xmKV"), "xKmV");
  EXPECT_EQ(settings_.notify_keyspace_events, EventClass::kExpired | EventClass::kMiss |
                                                  EventClass::kByKey | EventClass::kByEventAndKey);
  EXPECT_THAT(set("notify-keyspace-events", "k"), HasSubstr("Invalid event class character"));
}

TEST_F(SettingTableTest, OutputLimitsChangeOnlyTheClassesNamedAndAllOrNone) {
  const std::string changed = "normal 0 0 0 slave 1024 2000 3 pubsub 33554432 8388608 60";
  EXPECT_EQ(set("client-output-buffer-limit", "Replica 1kb 2k 3"), changed);
  EXPECT_THAT(set("client-output-buffer-limit", "normal 1 1 1 master 1 1 1"), HasSubstr("class"));
  EXPECT_THAT(set("client-output-buffer-limit", "normal 1 1"), HasSubstr("Wrong number"));
  EXPECT_THAT(set("client-output-buffer-limit", "normal 1 1 -1"), HasSubstr("Error in hard"));
  EXPECT_EQ(set("client-output-buffer-limit", ""), changed);
}

TEST_F(SettingTableTest, CompoundValuesPrintAsRedisPrintsThem) {
  EXPECT_EQ(set("maxmemory-clients", "10%"), "10%");
  EXPECT_EQ(settings_.maxmemory_clients, -10);
  EXPECT_EQ(set("maxmemory-clients", "101%"), "percentage argument must be less or equal to 100");
  EXPECT_EQ(set("maxmemory-clients", "-5"), "argument must be a memory or percent value");
  EXPECT_EQ(set("unixsocketperm", "0770"), "770");
  EXPECT_EQ(settings_.unixsocket_permissions, 0770U);
  EXPECT_EQ(set("unixsocketperm", "8"), "argument couldn't be parsed as an octal number");
  EXPECT_EQ(set("latency-tracking-info-percentiles", "1.23456789 1e2 0"), "1.234568 100 0");
  EXPECT_EQ(set("save", "60"), "Invalid save parameters");
  EXPECT_EQ(set("save", "0 1"), "Invalid save parameters");
  EXPECT_EQ(set("slaveof", "primary 65536"), "Invalid master port");
  EXPECT_EQ(set("slaveof", "primary 1"), "primary 1");
  EXPECT_EQ(set("replicaof", "No One"), "");
  EXPECT_EQ(set("tls-auth-clients-user", "cn"), "CN");
}

TEST_F(SettingTableTest, FilterSettingsKeepRedisBloomsBounds) {
  EXPECT_EQ(set("bf-error-rate", "0.5"), "0.25");
  EXPECT_THAT(set("bf-error-rate", "0"), HasSubstr("must be in the range"));
  EXPECT_EQ(set("bf-error-rate", "nan"), "Invalid value for `bf-error-rate`");
  EXPECT_EQ(set("cf-initial-size", "10"), "10");
  EXPECT_EQ(set("cf-bucket-size", "6"), "Value for `cf-bucket-size` must be in the range [1, 5]");
}

TEST_F(SettingTableTest, SecretsAreMarked) {
  std::vector<std::string_view> secrets;
  for (const Setting& row : all_settings()) {
    if (row.is_secret()) secrets.push_back(row.name);
  }
  EXPECT_THAT(secrets,
              testing::UnorderedElementsAre("requirepass", "masterauth", "masteruser",
                                            "tls-key-file-pass", "tls-client-key-file-pass"));
}

TEST_F(SettingTableTest, ASettingWithNoEffectIsCheckedAndKept) {
  EXPECT_TRUE(settings_.unused.empty());
  EXPECT_EQ(set("slave-lazy-flush", "YES"), "yes");
  EXPECT_EQ(settings_.unused.at("replica-lazy-flush"), "yes");
  EXPECT_EQ(set("active-expire-effort", "11"), "argument must be between 1 and 10 inclusive");
  EXPECT_EQ(set("active-defrag-ignore-bytes", "1kb"), "1024");
  EXPECT_EQ(set("shutdown-on-sigint", "now default NOSAVE"), "nosave now");
  EXPECT_EQ(set("oom-score-adj-values", "1 2"), "wrong number of arguments");
}

TEST_F(SettingTableTest, AValueThatAsksForWhatIsLackingIsRefused) {
  EXPECT_EQ(set("cluster-enabled", "NO"), "no");
  EXPECT_EQ(set("cluster-enabled", "yes"),
            R"(Spillway has no cluster mode, so the value must be "no")");
}

}  // namespace
}  // namespace spillway
