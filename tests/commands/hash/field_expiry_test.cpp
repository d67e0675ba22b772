#include <cstdint>
#include <string>
#include <vector>

#include "../conversation.h"

namespace spillway {
namespace {

class FieldExpiryTest : public CommandTest {
 protected:
  // Fields named `prefix` and a number, which last for `life_ms`.
  void add_fields(const std::string& key, const std::string& prefix, int count, int life_ms) {
    std::vector<std::string> words = {
        "HSETEX", key, "PX", std::to_string(life_ms), "FIELDS", std::to_string(count)};
    for (int number = 0; number < count; ++number) {
      words.insert(words.end(), {prefix + std::to_string(number), std::string(50, 'v')});
    }
    ASSERT_EQ(run_words(words), Reply::integer(1));
  }

  // No command meets the keys meanwhile.
  void await_expired_fields(std::int64_t total) {
    harness.run("DEBUG SET-ACTIVE-EXPIRE 1");
    harness.run_until([&] { return harness.metric("expired_subkeys") >= total; });
    EXPECT_EQ(harness.metric("expired_subkeys"), total);
  }
};
SPILLWAY_TEST_IN_EVERY_MODE(FieldExpiryTest);

TEST_P(FieldExpiryTest, FieldLastsThroughItsFinalMillisecond) {
  run("HSET visit page 1 token 2");
  EXPECT_EQ(run("HPEXPIRE visit 1001 FIELDS 2 token other"), integers({1, -2}));
  EXPECT_EQ(run("HTTL visit FIELDS 3 token page other"), integers({2, -1, -2}));
  take_log();
  advance(1001ms);
  EXPECT_EQ(run("HPTTL visit FIELDS 1 token"), integers({0}));
  advance(1ms);
  EXPECT_EQ(run("HLEN visit"), Reply::integer(1));
  EXPECT_THAT(take_log(), ElementsAre("HDEL visit token"));
}

TEST_P(FieldExpiryTest, LogHoldsAbsoluteTimesAndOnlyTheFieldsThatChanged) {
  run("HSETEX visit FNX EX 5 FIELDS 2 a 1 b 2");
  EXPECT_EQ(run("HGETEX visit EX 9 FIELDS 2 a z"), Reply::array({Reply::bulk("1"), Reply::null()}));
  EXPECT_EQ(run("HEXPIRE visit 7 GT FIELDS 2 a b"), integers({0, 1}));
  run("HGETEX visit PERSIST FIELDS 2 a a");
  EXPECT_EQ(run("HEXPIRE visit 0 FIELDS 2 a a"), integers({2, -2}));
  EXPECT_EQ(run("HSETEX visit PXAT 1 FIELDS 2 b 3 c 4"), Reply::integer(1));
  EXPECT_EQ(run("EXISTS visit"), Reply::integer(0));
  EXPECT_THAT(take_log(), ElementsAre("HSETEX visit PXAT 1800000005000 FIELDS 2 a 1 b 2",
                                      "HPEXPIREAT visit 1800000009000 FIELDS 1 a",
                                      "HPEXPIREAT visit 1800000007000 FIELDS 1 b",
                                      "HPERSIST visit FIELDS 1 a", "HDEL visit a", "HDEL visit b"));
}

TEST_P(FieldExpiryTest, SettingAFieldClearsItsExpiryUnlessToldToKeepIt) {
  run("HSETEX visit EX 5 FIELDS 3 a 1 b 1 c 1");
  run("HSET visit a 2");
  run("HSETEX visit FIELDS 1 b 2");
  run("HSETEX visit KEEPTTL FIELDS 2 c 2 d 2");
  EXPECT_EQ(run("HTTL visit FIELDS 4 a b c d"), integers({-1, -1, 5, -1}));
  EXPECT_EQ(run("HKEYS visit"), Reply::bulks({"c", "a", "b", "d"}));
}

TEST_P(FieldExpiryTest, ReplayExpiresNothingThatWasLaterKept) {
  run("HSETEX visit PX 10 FIELDS 2 kept 1 lost 1");
  run("HINCRBY visit lost 1");
  run("HPERSIST visit FIELDS 1 kept");
  advance(1s);
  harness.crash();
  harness.start();
  EXPECT_EQ(run("HGETALL visit"), Reply::bulks({"kept", "1"}));
}

TEST_P(FieldExpiryTest, CommandFindsALargeHashWithoutItsOverdueFields) {
  add_fields("large", "soon", 700, 10);
  add_fields("large", "late", 300, 20);
  run("EXPIRE large 100");
  advance(11ms);
  EXPECT_EQ(run("HLEN large"), Reply::integer(300));
  advance(10ms);
  EXPECT_EQ(run("HSETNX large late0 again"), Reply::integer(1));
  EXPECT_EQ(run("TTL large"), Reply::integer(-1));
  EXPECT_EQ(run("OBJECT ENCODING large"), Reply::bulk("listpack"));
}

TEST_P(FieldExpiryTest, FieldsExpireInTheBackgroundEachInTheirTurn) {
  // A packed listpack, one with pages, and a hashtable.
  for (const int count : {2, 200, 600}) {
    add_fields(std::to_string(count), "soon", count, 1000);
    add_fields(std::to_string(count), "late", count, 2000);
  }
  advance(1001ms);
  await_expired_fields(802);
  EXPECT_EQ(harness.run("DBSIZE"), Reply::integer(3));
  if (GetParam() != Mode::kHot) harness.run("DEBUG SPILL");
  advance(1000ms);
  await_expired_fields(1604);
  EXPECT_EQ(run("DBSIZE"), Reply::integer(0));
}

TEST_P(FieldExpiryTest, FieldsExpireInTheBackgroundAfterRenameAndCopy) {
  for (const int count : {2, 600}) {
    const std::string name = std::to_string(count);
    add_fields("first", "field", count, 1000);
    run_words({"COPY", "first", "copied" + name});
    run_words({"RENAME", "first", "renamed" + name});
  }
  advance(1001ms);
  await_expired_fields(1204);
  EXPECT_EQ(run("DBSIZE"), Reply::integer(0));
}

TEST_P(FieldExpiryTest, KeyAndFieldsEachExpireAtTheirOwnTime) {
  add_fields("visit", "soon", 600, 1000);
  add_fields("visit", "late", 5, 9000);
  run("PEXPIRE visit 2000");
  advance(1001ms);
  await_expired_fields(600);
  EXPECT_EQ(run("PTTL visit"), Reply::integer(999));
  advance(1000ms);
  harness.run_until([&] { return harness.metric("expired_keys") == 1; });
  EXPECT_EQ(harness.metric("expired_subkeys"), 600);
  EXPECT_EQ(run("DBSIZE"), Reply::integer(0));
}

TEST_P(FieldExpiryTest, MalformedRequestsAreRefusedAsInRedis) {
  EXPECT_EQ(run("HPEXPIREAT visit 70368744177664 FIELDS 1 a"),
            Reply::error("ERR invalid expire time in 'hpexpireat' command"));
  EXPECT_EQ(run("HEXPIRE visit 1 NX FIELDS 1 a XX"),
            Reply::error("ERR Multiple condition flags specified"));
  EXPECT_EQ(run("HSETEX visit FIELDS 2 a 1 b"), Reply::error("ERR wrong number of arguments"));
  EXPECT_EQ(run("HGETEX visit FIELDS 1 a EX"), Reply::error("ERR missing expire time"));
  EXPECT_EQ(run("HTTL visit FIELDS 2 a"),
            Reply::error("ERR The `numfields` parameter must match the number of arguments"));
}

}  // namespace
}  // namespace spillway
