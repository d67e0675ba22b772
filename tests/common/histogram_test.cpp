#include "spillway/histogram.h"

#include <gtest/gtest.h>

#include <chrono>

namespace spillway {
namespace {

using std::chrono::nanoseconds;

TEST(HistogramTest, EmptyGivesZero) { EXPECT_EQ(Histogram().percentile(99), nanoseconds(0)); }

TEST(HistogramTest, RoundsUpByUnderOnePercentAtAnyMagnitude) {
  for (std::int64_t ns = 0; ns < 1'000'000'000'000'000; ns += ns / 7 + 1) {
    Histogram histogram;
    histogram.record(nanoseconds(ns), 1);
    histogram.record(nanoseconds::max(), 1);
    EXPECT_GE(histogram.percentile(50).count(), ns);
    EXPECT_LE(histogram.percentile(50).count(), ns + ns / 100);
  }
}

TEST(HistogramTest, MergedPercentilesWeighEachRequest) {
  Histogram fast;
  fast.record(nanoseconds(10), 990);
  Histogram slow;
  slow.record(nanoseconds(200), 9);
  slow.record(nanoseconds(123'457), 1);
  slow.record(nanoseconds(999'999), 0);
  fast.merge(slow);

  EXPECT_EQ(fast.count(), 1000);
  EXPECT_EQ(fast.count_through(nanoseconds(200)), 999);
  EXPECT_EQ(fast.count_through(nanoseconds::max()), 1000);
  EXPECT_EQ(fast.percentile(99), nanoseconds(10));
  EXPECT_EQ(fast.percentile(99.5), nanoseconds(200));
  EXPECT_EQ(fast.percentile(100), nanoseconds(123'457));
}

}  // namespace
}  // namespace spillway
