#include "bench/schedule.h"

#include <gtest/gtest.h>

#include <chrono>

namespace spillway::bench {
namespace {

constexpr Instant at_ms(int ms) { return Instant(std::chrono::milliseconds(ms)); }

TEST(ScheduleTest, ClosedLoopIsAlwaysDueUntilItsTimeIsUp) {
  const Schedule schedule({.duration = Seconds(1)}, {}, at_ms(0));
  EXPECT_EQ(schedule.next_due(at_ms(999)), at_ms(999));
  EXPECT_FALSE(schedule.over(at_ms(999)));
  EXPECT_TRUE(schedule.over(at_ms(1000)));
}

TEST(ScheduleTest, LastBatchHoldsWhatIsLeft) {
  Schedule schedule({.pipeline = 16, .requests = 20}, {}, at_ms(0));
  EXPECT_EQ(schedule.take_batch(), 16);
  EXPECT_EQ(schedule.take_batch(), 4);
  EXPECT_TRUE(schedule.over(at_ms(0)));
}

TEST(ScheduleTest, FixedRateKeepsItsTimesWhenTheServerStalls) {
  Schedule second_of_two({.pipeline = 10, .requests_per_second = 1000}, {1, 2}, at_ms(0));
  EXPECT_EQ(second_of_two.next_due(at_ms(0)), at_ms(10));
  second_of_two.take_batch();
  EXPECT_EQ(second_of_two.next_due(at_ms(5000)), at_ms(30));
}

}  // namespace
}  // namespace spillway::bench
