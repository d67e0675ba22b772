// Overdue keys go without being asked for, wherever they are, and only by a logged DEL.

#include <fmt/core.h>

#include <algorithm>

#include "engine/engine_test.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;

class ExpiryTest : public StageTest {
 protected:
  void await_expired(std::int64_t keys) {
    harness.run_until([&] { return metric("expired_keys") >= keys; });
    take_turns();
    EXPECT_EQ(metric("expired_keys"), keys);
  }
};
SPILLWAY_TEST_AT_EVERY_STAGE(ExpiryTest);

TEST_P(ExpiryTest, KeysExpireUnaskedAndEachIsLoggedOnce) {
  constexpr std::int64_t kKeys = 1200;
  run_each(kKeys, [](std::size_t i) { return fmt::format("SET key{} 1 PX {}", i, 10 + i % 3); });
  arrange("SET later 1 PX 5000");
  arrange("SET lasting 1");
  bring_to(GetParam());

  harness.clock.advance(1s);
  await_expired(kKeys);
  EXPECT_EQ(run("DBSIZE"), Reply::integer(2));
  EXPECT_EQ(metric("fetched_keys") + metric("blocking_reads"), 0);
  EXPECT_EQ(std::ranges::count_if(harness.logged_commands(),
                                  [](const std::string& line) { return line.starts_with("DEL "); }),
            kKeys);

  bring_to(Stage::kCold);
  harness.clock.advance(5s);
  await_expired(kKeys + 1);
  EXPECT_EQ(run("KEYS *"), Reply::bulks({"lasting"}));
}

TEST_P(ExpiryTest, OnlyTheNewestExpiryCounts) {
  for (const char* name : {"persisted", "extended", "replaced", "appended", "renamed"}) {
    arrange(fmt::format("SET {} 1 PX 100", name));
  }
  arrange("SET shortened 1 PX 100000");
  bring_to(GetParam());
  arrange("PERSIST persisted");
  arrange("PEXPIRE extended 5000");
  arrange("SET replaced 2");
  arrange("APPEND appended 2");
  arrange("RENAME renamed target");
  arrange("PEXPIRE shortened 100");

  harness.clock.advance(1s);
  await_expired(3);
  EXPECT_EQ(run("EXISTS persisted extended replaced"), Reply::integer(3));
  checkpoint();
  harness.clock.advance(1h);
  await_expired(4);
  EXPECT_EQ(run("DBSIZE"), Reply::integer(2));
}

TEST_P(ExpiryTest, SoonerKeyIsFoundBehindTheRecordsAlreadyRead) {
  arrange("SET first 1 PX 10");
  arrange("SET last 1 PX 100000");
  bring_to(Stage::kCold);
  harness.clock.advance(1s);
  await_expired(1);
  arrange("SET sooner 1 PX 10");
  bring_to(GetParam());
  harness.clock.advance(1s);
  await_expired(2);
  EXPECT_EQ(run("KEYS *"), Reply::bulks({"last"}));
}

TEST_P(ExpiryTest, DeleteIsLoggedInTheDatabaseThatHasTheKeyNow) {
  arrange("SET key brief PX 10");
  arrange("SELECT 1");
  arrange("SET key lasting");
  bring_to(GetParam());
  arrange("SWAPDB 0 1");
  harness.clock.advance(1s);
  await_expired(1);
  EXPECT_EQ(run("DBSIZE"), Reply::integer(0));
  crash_and_restart();
  EXPECT_EQ(run("GET key"), Reply::bulk("lasting"));
}

TEST_P(ExpiryTest, NothingExpiresInReplay) {
  arrange("SET rescued 1 PX 100");
  arrange("SET doomed 1 PX 100");
  bring_to(GetParam());
  arrange("INCR rescued");
  arrange("PERSIST rescued");
  arrange("INCR doomed");
  arrange("RENAME doomed renamed");
  arrange("DEBUG SET-ACTIVE-EXPIRE 0");
  harness.clock.advance(1h);
  crash_and_restart();
  await_expired(1);
  EXPECT_EQ(run("GET rescued"), Reply::bulk("2"));
  EXPECT_EQ(run("DBSIZE"), Reply::integer(1));
}

TEST_P(ExpiryTest, KeyMadeAnewAfterExpiringStaysNewInReplay) {
  arrange("DEBUG SET-ACTIVE-EXPIRE 0");
  arrange("SET counter 10 PX 100");
  bring_to(GetParam());
  harness.clock.advance(1s);
  EXPECT_EQ(run("INCR counter"), Reply::integer(1));
  crash_and_restart();
  EXPECT_EQ(run("GET counter"), Reply::bulk("1"));
  EXPECT_EQ(run("TTL counter"), Reply::integer(-1));
}

class ExpiryRecordTest : public ExpiryTest {
 protected:
  ExpiryRecordTest() {
    arrange("SET key old PX 10");
    arrange("SET witness 1 PX 20");
    bring_to(Stage::kCold);
  }
};

TEST_F(ExpiryRecordTest, StaleRecordDoesNotDeleteAKeyThatWasSetAgainAndSpilled) {
  fetches.close();
  harness.clock.advance(1s);
  harness.run_until([&] { return fetches.holding(); });
  arrange("SET key new");
  arrange("DEBUG SPILL");
  fetches.open();
  await_expired(1);
  EXPECT_EQ(run("GET key"), Reply::bulk("new"));
  EXPECT_EQ(run("DBSIZE"), Reply::integer(1));
}

TEST_F(ExpiryRecordTest, KeysThatFellDueWhileStoppedExpireAfterTheStart) {
  harness.stop();
  harness.clock.advance(1s);
  harness.start();
  await_expired(2);
  EXPECT_EQ(run("DBSIZE"), Reply::integer(0));
}

}  // namespace
}  // namespace spillway
