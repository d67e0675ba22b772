#include "keyspace/usage.h"

#include <gtest/gtest.h>

namespace spillway {
namespace {

using namespace std::chrono_literals;

class UsageMeterTest : public testing::Test {
 protected:
  UsageMeterTest() {
    configure(MemoryPolicy::kAllKeysLfu, 0, 1);
    advance(0s);
    usage = meter.of_new_key();
  }

  void configure(MemoryPolicy policy, std::uint32_t log_factor, std::uint32_t decay_minutes) {
    meter.configure({.maxmemory_policy = policy,
                     .lfu_log_factor = log_factor,
                     .lfu_decay_minutes = decay_minutes});
  }
  void advance(std::chrono::seconds time) { meter.set_time(now_ += time); }
  void read(int times) {
    for (; times > 0; --times) meter.note_read(usage);
  }
  int frequency() const { return meter.frequency(usage); }

  UsageMeter meter;
  Usage usage;

 private:
  // On a whole minute, shortly before the 24 bits of a key's time wrap around.
  UnixMillis now_ = UnixMillis(std::chrono::seconds((std::int64_t{107} << 24) / 60 * 60));
};

TEST_F(UsageMeterTest, IdleTimeCountsFromTheLastUse) {
  advance(100s);
  EXPECT_EQ(meter.idle_time(usage), 100s);
  read(1);
  advance(7s);
  EXPECT_EQ(meter.idle_time(usage), 7s);
}

TEST_F(UsageMeterTest, OnlyWritesRenewAKeyUnderLrm) {
  for (const MemoryPolicy policy : {MemoryPolicy::kAllKeysLrm, MemoryPolicy::kVolatileLrm}) {
    configure(policy, 0, 1);
    advance(10s);
    read(1);
    EXPECT_EQ(meter.idle_time(usage), 10s);
    meter.note_write(usage);
    EXPECT_EQ(meter.idle_time(usage), 0s);
  }
}

TEST_F(UsageMeterTest, KeyFromDiskTakesOneReadToRankWithANewOne) {
  EXPECT_EQ(frequency(), 5);
  usage = meter.of_loaded_key();
  EXPECT_LT(frequency(), 5);
  read(1);
  EXPECT_EQ(frequency(), 5);
}

TEST_F(UsageMeterTest, FrequencyStopsAtItsTop) {
  read(10);
  EXPECT_EQ(frequency(), 15);
  read(1000);
  EXPECT_EQ(frequency(), 255);
}

// Reaching 5 + n takes about 5n² reads at the default factor.
TEST_F(UsageMeterTest, FrequencyIsLogarithmic) {
  configure(MemoryPolicy::kAllKeysLfu, 10, 1);
  read(100'000);
  EXPECT_NEAR(frequency(), 147, 45);
}

TEST_F(UsageMeterTest, FrequencyLosesOneInEachDecayTime) {
  read(10);
  configure(MemoryPolicy::kAllKeysLfu, 0, 2);
  advance(119s);
  EXPECT_EQ(frequency(), 15);
  advance(121s);
  EXPECT_EQ(frequency(), 13);
  advance(24h);
  EXPECT_EQ(frequency(), 0);
  configure(MemoryPolicy::kAllKeysLfu, 0, 0);
  EXPECT_EQ(frequency(), 15);
}

TEST_F(UsageMeterTest, FrequencyDecaysAlthoughTheKeyIsStillUsedNowAndThen) {
  read(1000);
  configure(MemoryPolicy::kAllKeysLfu, 10, 1);
  for (int use = 0; use < 120; ++use) {
    advance(50s);
    read(1);
  }
  EXPECT_NEAR(frequency(), 155, 10);
}

TEST_F(UsageMeterTest, ClockSteppingBackDoesNotAgeAKey) {
  read(10);
  advance(-1s);
  EXPECT_EQ(meter.idle_time(usage), 0s);
  EXPECT_EQ(frequency(), 15);
}

}  // namespace
}  // namespace spillway
