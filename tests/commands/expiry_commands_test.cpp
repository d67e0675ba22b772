#include "conversation.h"

namespace spillway {
namespace {

class ExpiryTest : public CommandTest {};
SPILLWAY_TEST_IN_EVERY_MODE(ExpiryTest);

TEST_P(ExpiryTest, KeyLivesThroughItsLastMillisecond) {
  run("SET lease a");
  EXPECT_EQ(run("PEXPIRE lease 100"), Reply::integer(1));
  advance(100ms);
  EXPECT_EQ(run("PTTL lease"), Reply::integer(0));
  advance(1ms);
  EXPECT_EQ(run("PTTL lease"), Reply::integer(-2));
  EXPECT_EQ(run("PEXPIRE lease 100"), Reply::integer(0));
}

TEST_P(ExpiryTest, SecondsAreRoundedToTheNearest) {
  run("SET lease a PX 1500");
  EXPECT_EQ(run("TTL lease"), Reply::integer(2));
  EXPECT_EQ(run("EXPIRETIME lease"), Reply::integer(1800000002));
  advance(1ms);
  EXPECT_EQ(run("TTL lease"), Reply::integer(1));
  run("PEXPIREAT lease 9223372036854775807");
  EXPECT_EQ(run("EXPIRETIME lease"), Reply::integer(9223372036854776));
}

TEST_P(ExpiryTest, LogHoldsAbsoluteTimesAndNoConditions) {
  run("SET a 1");
  run("EXPIRE a 1 NX");
  run("PEXPIRE a 2 LT");
  run("EXPIREAT a 1800000003");
  EXPECT_EQ(run("EXPIRE a 0"), Reply::integer(1));
  EXPECT_THAT(take_log(),
              ElementsAre("SET a 1", "PEXPIREAT a 1800000001000", "PEXPIREAT a 1800000000002",
                          "PEXPIREAT a 1800000003000", "DEL a"));
}

TEST_P(ExpiryTest, NoExpiryCountsAsTheLatest) {
  run("SET a 1");
  EXPECT_EQ(run("EXPIRE a 10 XX"), Reply::integer(0));
  EXPECT_EQ(run("EXPIRE a 10 GT"), Reply::integer(0));
  EXPECT_EQ(run("EXPIRE a 10 LT"), Reply::integer(1));
  EXPECT_EQ(run("EXPIRE a 20 NX"), Reply::integer(0));
  EXPECT_EQ(run("EXPIRE a 10 GT"), Reply::integer(0));
  EXPECT_EQ(run("EXPIRE a 10 LT"), Reply::integer(0));
  EXPECT_EQ(run("EXPIRE a 20 XX GT"), Reply::integer(1));
  EXPECT_EQ(run("TTL a"), Reply::integer(20));
}

TEST_P(ExpiryTest, PersistReportsWhetherThereWasAnExpiry) {
  EXPECT_EQ(run("PERSIST a"), Reply::integer(0));
  run("SET a 1 EX 1");
  EXPECT_EQ(run("PERSIST a"), Reply::integer(1));
  EXPECT_EQ(run("PERSIST a"), Reply::integer(0));
  advance(2s);
  EXPECT_EQ(run("PEXPIRETIME a"), Reply::integer(-1));
  EXPECT_THAT(take_log(), ElementsAre("SET a 1 PXAT 1800000001000", "PERSIST a"));
}

TEST_P(ExpiryTest, ReplayDoesNotExpireAKeyThatWasLaterSaved) {
  run("SET a 1");
  run("EXPIRE a 1");
  run("PERSIST a");
  harness.crash();
  advance(1h);
  harness.start();
  EXPECT_EQ(run("GET a"), Reply::bulk("1"));
}

TEST_P(ExpiryTest, OptionsAreCheckedBeforeTheTime) {
  EXPECT_EQ(run("EXPIRE a soon never"), Reply::error("ERR Unsupported option never"));
  EXPECT_EQ(run("EXPIRE a soon NX GT"),
            Reply::error("ERR NX and XX, GT or LT options at the same time are not compatible"));
  EXPECT_EQ(run("EXPIRE a soon GT LT"),
            Reply::error("ERR GT and LT options at the same time are not compatible"));
  EXPECT_EQ(run("EXPIRE a soon"), kNotInteger);
  EXPECT_EQ(run("EXPIRE a -9223372036854776"),
            Reply::error("ERR invalid expire time in 'expire' command"));
  EXPECT_EQ(run("PEXPIRE a 9223372036854775807"),
            Reply::error("ERR invalid expire time in 'pexpire' command"));
}

}  // namespace
}  // namespace spillway
