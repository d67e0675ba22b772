// What an operator sees and steers: INFO, CONFIG and the append-only files.

#include <fmt/core.h>

#include <algorithm>

#include "config/setting_table.h"
#include "engine/engine_test.h"
#include "storage/aof/aof_directory.h"

namespace spillway {
namespace {

class InfoTest : public EngineTest {};

TEST_F(InfoTest, StorageFieldsFollowKeysFromMemoryToDisk) {
  fill("key", 100, 1000);
  EXPECT_EQ(metric("hot_keys"), 100);
  EXPECT_EQ(metric("cold_keys"), 0);
  EXPECT_GT(metric("dirty_bytes"), 100'000);
  EXPECT_EQ(metric("disk_bytes_string"), 0);
  bring_to(Stage::kSealed);
  EXPECT_EQ(metric("checkpoint_in_progress"), 1);
  EXPECT_EQ(metric("checkpoints"), 0);
  EXPECT_GT(metric("dirty_bytes"), 100'000);

  checkpoint();
  EXPECT_GE(metric("checkpoints"), 1);
  EXPECT_GT(metric("hot_bytes"), 100'000);
  EXPECT_GT(metric("disk_bytes_string"), 0);
  EXPECT_GT(metric("disk_bytes"), metric("disk_bytes_string"));
  EXPECT_EQ(metric("disk_bytes_hash"), 0);
  EXPECT_GE(metric("sorted_runs"), 1);

  bring_to(Stage::kCold);
  EXPECT_EQ(metric("hot_keys"), 0);
  EXPECT_EQ(metric("cold_keys"), 100);
  EXPECT_EQ(metric("spilled_keys"), 100);
  EXPECT_EQ(metric("evicted_keys"), 0);
  EXPECT_LT(metric("hot_bytes"), 20'000);
}

TEST_F(InfoTest, HitRateIsTheShareOfLookupsThatNeededNoRead) {
  fill("key", 10);
  bring_to(Stage::kCold);
  for (int use = 0; use < 4; ++use) arrange("GET key0");
  EXPECT_EQ(run("INFO storage").field("hot_hit_rate"), "0.7500");
  EXPECT_EQ(metric("hot_keys"), 1);
  EXPECT_EQ(metric("cold_keys"), 9);
}

TEST_F(InfoTest, KeyspaceIsExactAfterBlindWrites) {
  arrange("SET loses 1 EX 100");
  arrange("MSET gains 1 stays 1");
  bring_to(Stage::kCold);
  arrange("SET loses 2");
  arrange("SET gains 2 EX 100");
  arrange("SET fresh 2 EX 100");
  const Reply info = run("INFO");
  EXPECT_EQ(info.field("db0"), "keys=4,expires=2,avg_ttl=100000");
  EXPECT_EQ(info.field("hot_keys"), "3");
  EXPECT_EQ(info.field("cold_keys"), "1");
}

class ConfigTest : public EngineTest {
 protected:
  static Reply refusal(std::string_view name, std::string_view cause) {
    return Reply::error(
        fmt::format("ERR CONFIG SET failed (possibly related to argument '{}') - {}", name, cause));
  }
};

TEST_F(ConfigTest, GetListsEachMatchOnce) {
  EXPECT_EQ(run("CONFIG GET appendfsync"), Reply::bulks({"appendfsync", "always"}));
  EXPECT_EQ(run("CONFIG GET AppendFsync"), Reply::bulks({"AppendFsync", "always"}));
  EXPECT_EQ(run("CONFIG GET LFU-* lfu-log-factor"),
            Reply::bulks({"lfu-decay-time", "1", "lfu-log-factor", "10"}));
  EXPECT_EQ(run("CONFIG GET no-such-setting ''"), Reply::array({}));
  std::size_t names = 0;
  for (const Setting& row : all_settings()) {
    if (!row.hidden) names += row.alias.empty() ? 1U : 2U;
  }
  EXPECT_EQ(run("CONFIG GET *").elements.size(), 2 * names);
  EXPECT_EQ(run("CONFIG GET key-load-dela?"), Reply::array({}));
  EXPECT_EQ(run("CONFIG GET key-load-delay"), Reply::bulks({"key-load-delay", "0"}));
  arrange("HELLO 3");
  EXPECT_EQ(run("CONFIG GET databases"), Reply::map({Reply::bulk("databases"), Reply::bulk("16")}));
}

TEST_F(ConfigTest, SetTakesEffectAtOnce) {
  EXPECT_EQ(run("CONFIG SET MAXMEMORY 100mb maxmemory-policy ALLKEYS-LRU"), Reply::ok());
  EXPECT_EQ(run("CONFIG GET maxmemory maxmemory-policy"),
            Reply::bulks({"maxmemory", "104857600", "maxmemory-policy", "allkeys-lru"}));
  EXPECT_EQ(metric("maxmemory"), 104857600);
  EXPECT_LT(metric("hot_bytes_max"), 104857600);
  EXPECT_EQ(run("INFO memory").field("maxmemory_policy"), "allkeys-lru");
}

TEST_F(ConfigTest, SetChangesAllOrNone) {
  EXPECT_EQ(run("CONFIG SET maxclients 5 maxmemory-samples many"),
            refusal("maxmemory-samples", "argument couldn't be parsed into an integer"));
  EXPECT_EQ(run("CONFIG SET maxclients 5 databases 2"),
            refusal("databases", "can't set immutable config"));
  EXPECT_EQ(run("CONFIG SET maxclients 5 dir ."), refusal("dir", "can't set protected config"));
  EXPECT_EQ(run("CONFIG SET maxclients 5 maxclients 6"),
            refusal("maxclients", "duplicate parameter"));
  EXPECT_EQ(run("CONFIG SET maxclients 5 nonsense 1"),
            Reply::error("ERR Unknown option or number of arguments for CONFIG SET - 'nonsense'"));
  EXPECT_EQ(run("CONFIG SET maxclients 5 maxmemory"), Reply::error("ERR syntax error"));
  EXPECT_TRUE(run("CONFIG SET maxclients 5 aof-timestamp-enabled yes").is_error());
  EXPECT_EQ(run("CONFIG GET maxclients"), Reply::bulks({"maxclients", "10000"}));
}

TEST_F(ConfigTest, ResetstatClearsCountersAndNotStates) {
  fill("key", 10);
  bring_to(Stage::kCold);
  arrange("MGET key0 missing");
  run("NONSENSE");
  const auto counters = {"keyspace_hits", "keyspace_misses", "fetched_keys", "spilled_keys",
                         "total_error_replies"};
  for (const char* counter : counters) EXPECT_GT(metric(counter), 0) << counter;
  EXPECT_EQ(run("CONFIG RESETSTAT"), Reply::ok());
  EXPECT_EQ(metric("total_commands_processed"), 1);
  for (const char* counter : counters) EXPECT_EQ(metric(counter), 0) << counter;
  EXPECT_EQ(metric("cold_keys"), 9);
}

TEST_F(ConfigTest, HelpNamesEachSubcommand) {
  const std::vector<std::string> lines = run("CONFIG HELP").texts();
  for (const char* name : {"GET", "SET", "REWRITE", "RESETSTAT", "HELP"}) {
    const auto names_it = [&](const std::string& line) { return line.starts_with(name); };
    EXPECT_EQ(std::ranges::count_if(lines, names_it), 1) << name;
  }
  EXPECT_EQ(run("CONFIG NONSENSE"),
            Reply::error("ERR unknown subcommand 'NONSENSE'. Try CONFIG HELP."));
}

class AppendOnlyTest : public EngineTest {
 protected:
  // Empty if the manifest names none that exists.
  std::string base() {
    const AofDirectory aof(posix_file_system(), harness.directory.path());
    return read_file(aof.path(aof.manifest().value().base.value().name));
  }
  bool base_has(std::string_view bytes) { return base().find(bytes) != std::string::npos; }

  void await_rewrites(std::int64_t count) {
    harness.run_until([&] { return metric("aof_rewrites") >= count; });
  }

  void switch_off() {
    arrange("CONFIG SET appendonly no");
    arrange("SET written-while-off 1");
    checkpoint();
  }
};

TEST_F(AppendOnlyTest, SwitchingOffTrimsTheLogAndLosesNothing) {
  arrange("INCR counter");
  switch_off();
  EXPECT_EQ(metric("aof_enabled"), 0);
  EXPECT_EQ(base(), "");
  EXPECT_EQ(harness.logged_commands(), std::vector<std::string>());
  arrange("INCR counter");
  crash_and_restart();
  EXPECT_EQ(run("MGET counter written-while-off"), Reply::bulks({"2", "1"}));
}

TEST_F(AppendOnlyTest, SwitchingOnWritesABase) {
  switch_off();
  arrange("CONFIG SET appendonly yes");
  await_rewrites(1);
  EXPECT_TRUE(base_has("written-while-off"));
  arrange("INCR counter");
  checkpoint();
  EXPECT_EQ(harness.logged_commands(), (std::vector<std::string>{"select 0", "INCR counter"}));
}

TEST_F(AppendOnlyTest, StopRightAfterSwitchingOnStillLeavesABase) {
  switch_off();
  arrange("CONFIG SET appendonly yes");
  stop_and_restart();
  EXPECT_TRUE(base_has("written-while-off"));
}

TEST_F(AppendOnlyTest, SwitchingOnDuringATrimmingCheckpointWritesABase) {
  arrange("CONFIG SET appendonly no");
  arrange("SET written-while-off 1");
  bring_to(Stage::kSealed);
  arrange("CONFIG SET appendonly yes");
  checkpoint_start.open();
  await_rewrites(1);
  EXPECT_TRUE(base_has("written-while-off"));
}

TEST_F(AppendOnlyTest, SwitchingOffDuringARewriteLosesNothing) {
  arrange("INCR counter");
  base_writes.close();
  arrange("BGREWRITEAOF");
  harness.run_until([&] { return base_writes.holding(); });
  arrange("INCR counter");
  switch_off();
  base_writes.open();
  await_rewrites(1);
  arrange("INCR counter");
  crash_and_restart();
  EXPECT_EQ(run("GET counter"), Reply::bulk("3"));
}

TEST_F(AppendOnlyTest, BaseHoldsExactlyWhatPrecedesTheLog) {
  arrange("SET before-the-rewrite 1");
  base_writes.close();
  arrange("BGREWRITEAOF");
  harness.run_until([&] { return base_writes.holding(); });
  EXPECT_EQ(run("BGREWRITEAOF"),
            Reply::error("ERR Background append only file rewriting already in progress"));
  arrange("SET during-the-rewrite 1");
  checkpoint();
  base_writes.open();
  await_rewrites(1);
  EXPECT_TRUE(base_has("before-the-rewrite"));
  EXPECT_FALSE(base_has("during-the-rewrite"));
  EXPECT_EQ(harness.logged_commands(),
            (std::vector<std::string>{"select 0", "SET during-the-rewrite 1"}));
}

TEST_F(AppendOnlyTest, LongLogIsRewrittenUnasked) {
  arrange("CONFIG SET auto-aof-rewrite-min-size 50kb");
  for (int round = 0; round < 10; ++round) fill("key", 10, 1000);
  await_rewrites(1);
  EXPECT_TRUE(base_has("key9"));
}

}  // namespace
}  // namespace spillway
