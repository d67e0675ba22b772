// What stays in memory, and how the rest keeps out of it.

#include <fmt/core.h>

#include "engine/engine_test.h"
#include "spillway/byte_buffer.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;

struct SpillOrder {
  std::string policy;
  // Groups of keys, named for what sets them apart.
  std::vector<std::string> spared;
  std::vector<std::string> not_spared;
};

void PrintTo(const SpillOrder& order, std::ostream* out) { *out << order.policy; }

class PolicyTest : public EngineTest, public testing::WithParamInterface<SpillOrder> {};

INSTANTIATE_TEST_SUITE_P(
    , PolicyTest,
    testing::ValuesIn(std::vector<SpillOrder>{
        {"noeviction", {"frequent"}, {"distant", "lasting"}},
        {"allkeys-lfu", {"frequent"}, {"distant", "lasting"}},
        {"allkeys-lru", {"read", "written"}, {"frequent", "distant", "lasting"}},
        {"allkeys-lrm", {"written"}, {"read", "frequent", "distant", "lasting"}},
        {"allkeys-random", {}, {"read", "written", "frequent", "distant", "lasting"}},
        {"volatile-lfu", {"lasting", "frequent"}, {"distant"}},
        {"volatile-lru", {"lasting", "read"}, {"frequent", "distant"}},
        {"volatile-lrm", {"lasting", "written"}, {"read", "frequent", "distant"}},
        {"volatile-ttl", {"lasting", "distant"}, {"read", "written", "frequent"}},
        {"volatile-random", {"lasting"}, {"read", "written", "frequent", "distant"}}}));

// A third of the keys fit, so a group that the policy does not favour keeps a third or less.
TEST_P(PolicyTest, SparesTheKeysThatItFavoursAndDropsNone) {
  constexpr std::size_t kGroupKeys = 200;
  constexpr std::size_t kValueBytes = 900;
  const std::vector<std::string> groups = {"frequent", "read", "written", "distant", "lasting",
                                           "a",        "b",    "c",       "d",       "e",
                                           "f",        "g",    "h",       "i",       "j"};
  const auto on_group = [&](std::string_view command, std::string_view group) {
    run_each(kGroupKeys,
             [&](std::size_t i) { return fmt::format(fmt::runtime(command), group, i); });
  };
  arrange("CONFIG SET lfu-log-factor 0 maxmemory-policy " + GetParam().policy);
  run_each(kGroupKeys * groups.size(), [&](std::size_t i) {
    const std::string& group = groups[i % groups.size()];
    const std::string name = fmt::format("{}{}", group, i / groups.size());
    const char* expiry = group == "lasting" ? "" : group == "distant" ? "EX 9000" : "EX 1000";
    return fmt::format("SET {} {} {}", name, value_of(name, kValueBytes), expiry);
  });
  for (int use = 0; use < 5; ++use) on_group("STRLEN {}{}", "frequent");
  harness.clock.advance(10s);
  on_group("SETRANGE {}{} 0 w", "written");
  harness.clock.advance(10s);
  on_group("STRLEN {}{}", "read");
  checkpoint();

  arrange(kShrinkMemory);
  harness.run_until([&] { return metric("hot_bytes") <= metric("hot_bytes_max"); });
  arrange("CONFIG SET maxmemory 0");
  for (const std::string& group : GetParam().spared) {
    EXPECT_LT(count_cold(group, kGroupKeys), kGroupKeys / 5) << group;
  }
  for (const std::string& group : GetParam().not_spared) {
    EXPECT_GT(count_cold(group, kGroupKeys), kGroupKeys * 2 / 5) << group;
  }
  for (const std::string& group : groups) expect_filled(group, kGroupKeys, kValueBytes);
}

class MemoryTest : public EngineTest {
 protected:
  void await_warming() {
    harness.run_until([&] { return metric("warming") == 0; });
  }
};

TEST_F(MemoryTest, KeysReadOnceDoNotDisplaceTheHotSet) {
  fill("cold", 5000, 900);
  bring_to(Stage::kCold);
  arrange(kShrinkMemory);
  fill("hot", 300, 900);
  checkpoint();
  for (int use = 0; use < 3; ++use) expect_filled("hot", 300, 900);
  expect_filled("cold", 5000, 900);
  EXPECT_LT(count_cold("hot", 300), 30);
}

TEST_F(MemoryTest, WritersWaitForAHeldCheckpointWhileReadersGoOn) {
  arrange("SET settled 1");
  arrange(kShrinkMemory);
  checkpoint_start.close();
  const Connection writer = harness.connect();
  for (int i = 0; i < 400; ++i) {
    const std::string name = fmt::format("key{}", i);
    writer->send_bytes(encode_request({"SET", name, value_of(name, 10000)}));
  }
  hurry_until([&] { return checkpoint_start.holding() && metric("write_pauses") > 0; });
  take_turns();
  EXPECT_LE(metric("dirty_bytes"), metric("hot_bytes_max"));
  EXPECT_EQ(run("GET settled"), Reply::bulk("1"));

  checkpoint_start.open();
  harness.run_until([&] { return writer->received.size() == 400; });
  expect_filled("key", 400, 10000);
}

TEST_F(MemoryTest, FlushGivesAllItsMemoryBack) {
  fill("key", 3000, 100);
  bring_to(Stage::kSealed);
  fill("key", 4000, 200);
  arrange("FLUSHALL");
  checkpoint();
  harness.run_until([&] { return metric("hot_bytes") <= 16 * 1024; });
  EXPECT_EQ(metric("hot_keys") + metric("cold_keys"), 0);
}

TEST_F(MemoryTest, RestartWarmsEveryDatabase) {
  fill("key", 3000);
  arrange("SWAPDB 0 5");
  fill("key", 2000);
  stop_and_restart();
  await_warming();
  EXPECT_EQ(metric("hot_keys"), 5000);
  EXPECT_EQ(metric("cold_keys"), 0);
  EXPECT_EQ(count_cold("missing", 10), 0);
  expect_filled("key", 2000);
}

TEST_F(MemoryTest, WarmingStopsWhenMemoryIsFull) {
  fill("key", 4000, 900);
  stop_and_restart("--maxmemory 1mb");
  await_warming();
  EXPECT_GT(metric("hot_keys"), 500);
  EXPECT_GT(metric("cold_keys"), 2000);
  expect_filled("key", 4000, 900);
}

TEST_F(MemoryTest, WarmingDoesNotBringDeletedKeysBack) {
  fill("kept", 20);
  fill("deleted", 20);
  harness.stop();
  fetches.close();
  harness.start();
  harness.run_until([&] { return fetches.holding(); });
  // Once they are overwritten, deleting them needs no fetch.
  fill("deleted", 20);
  run_each(20, [](std::size_t i) { return fmt::format("DEL deleted{}", i); });
  checkpoint();
  fetches.open();
  await_warming();
  EXPECT_EQ(metric("hot_keys"), 20);
  expect_filled("kept", 20);
  EXPECT_EQ(run_each(20, [](std::size_t i) { return fmt::format("GET deleted{}", i); }),
            std::vector(20, Reply::null()));
}

TEST_F(MemoryTest, LongLogIsReplayedWithinASmallBudget) {
  for (const char* prefix : {"a", "b", "c", "d"}) {
    fill(prefix, 2000, 900);
    run_each(100, [](std::size_t i) { return fmt::format("INCR counter{}", i); });
  }
  // The second replay starts from a checkpoint that the first made.
  for (int crashes = 0; crashes < 2; ++crashes) {
    crash_and_restart("--maxmemory 1mb");
    EXPECT_LT(metric("hot_bytes"), 2 * metric("hot_bytes_max"));
  }
  EXPECT_EQ(run("DBSIZE"), Reply::integer(8100));
  EXPECT_EQ(run_each(100, [](std::size_t i) { return fmt::format("GET counter{}", i); }),
            std::vector(100, Reply::bulk("4")));
  for (const char* prefix : {"a", "b", "c", "d"}) expect_filled(prefix, 2000, 900);
}

class SpoolTest : public EngineTest {
 protected:
  static constexpr std::size_t kKeys = 20;
  static constexpr std::size_t kValueBytes = 300 * kKiB;

  SpoolTest() {
    for (std::size_t i = 0; i < kKeys; ++i) {
      mget.push_back(fmt::format("key{}", i));
      values.push_back(value_of(mget.back(), kValueBytes));
      harness.run_words({"SET", mget.back(), values.back()});
    }
    checkpoint();
    arrange(kShrinkMemory);
    hurry_until([&] { return harness.engine().reply_room().memory_bytes_max == kMiB; });
    client->reading = false;
  }

  void read_replies() {
    client->reading = true;
    client->send_replies();
  }

  const Connection client = harness.connect();
  std::vector<std::string> mget = {"MGET"};
  std::vector<std::string> values;
};

TEST_F(SpoolTest, UnreadRepliesGoToAFileAndComeBackWhole) {
  client->send_bytes(encode_request(mget) + "KEYS key7\r\nGET key3\r\nSET done 1\r\n");
  harness.run_until([&] { return run("EXISTS done") == Reply::integer(1); });
  EXPECT_LT(harness.engine().reply_room().memory_bytes, 2 * kMiB);

  read_replies();
  EXPECT_EQ(reply_to(client), Reply::bulks(values));
  EXPECT_EQ(reply_to(client), Reply::bulks({"key7"}));
  EXPECT_EQ(reply_to(client), Reply::bulk(values[3]));
  EXPECT_EQ(reply_to(client), Reply::ok());
  EXPECT_EQ(harness.engine().reply_room().memory_bytes, 0);
}

TEST_F(SpoolTest, ArrayOfUnknownLengthIsSpooledToo) {
  const std::string prefix(2000, 'n');
  run_each(1500, [&](std::size_t i) { return fmt::format("SET {}{} 1", prefix, i); });
  client->send_bytes("KEYS n*\r\nSET done 1\r\n");
  harness.run_until([&] { return run("EXISTS done") == Reply::integer(1); });
  EXPECT_LT(harness.engine().reply_room().memory_bytes, 2 * kMiB);

  read_replies();
  const std::vector<std::string> names = reply_to(client).texts();
  EXPECT_EQ(names.size(), 1500);
  EXPECT_EQ(names, run("KEYS n*").texts());
  EXPECT_EQ(reply_to(client), Reply::ok());
}

TEST_F(SpoolTest, SpooledPartOfAFailedReplyIsTakenBack) {
  arrange("CONFIG SET loglevel nothing");
  arrange("SET unreadable 1");
  bring_to(Stage::kCold);
  arrange("GET key0");
  fetches.fail();
  executor_reads.fail();
  std::vector<std::string> words(20, "key0");
  words.front() = "MGET";
  words.emplace_back("unreadable");
  client->send_bytes("GET key0\r\n" + encode_request(words) + "SET done 1\r\n");
  harness.run_until([&] { return metric("total_error_replies") == 1; });

  read_replies();
  EXPECT_EQ(reply_to(client), Reply::bulk(values[0]));
  EXPECT_TRUE(reply_to(client).text.starts_with("IOERR"));
  EXPECT_EQ(reply_to(client), Reply::ok());
  EXPECT_EQ(harness.engine().reply_room().memory_bytes, 0);
}

TEST_F(SpoolTest, ClientWhoseRepliesCannotBeKeptIsDroppedAlone) {
  arrange("CONFIG SET loglevel nothing");
  spool_writes.fail();
  client->send_bytes(encode_request(mget));
  harness.run_until([&] { return client->replies.overflowed(); });
  read_replies();
  EXPECT_TRUE(client->received.empty());
  EXPECT_EQ(run("GET key3"), Reply::bulk(values[3]));
}

class ColdNamesTest : public EngineTest {
 protected:
  static constexpr std::size_t kKeys = 3000;
  static constexpr std::size_t kValueBytes = 900;

  void expect_few_reads_for_missing_keys() {
    EXPECT_LT(count_cold("missing", 1000), 50);
    expect_filled("key", kKeys, kValueBytes);
  }
};

TEST_F(ColdNamesTest, MissingKeysNeedNoReadAfterASpillOrARestart) {
  arrange(kShrinkMemory);
  fill("key", kKeys, kValueBytes);
  bring_to(Stage::kCold);
  expect_few_reads_for_missing_keys();

  stop_and_restart();
  hurry_until([&] { return metric("warming") == 0; });
  EXPECT_GT(metric("cold_keys"), 1000);
  expect_few_reads_for_missing_keys();
}

TEST_F(ColdNamesTest, FlushingAnotherDatabaseForgetsNoName) {
  fill("key", kKeys, kValueBytes);
  for (const char* line : {"SELECT 1", "SET other 1", "DEBUG SPILL", "FLUSHDB", "SELECT 0"}) {
    arrange(line);
  }
  expect_few_reads_for_missing_keys();
}

}  // namespace
}  // namespace spillway
