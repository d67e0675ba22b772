#include "engine/commit_pacer.h"

#include <gtest/gtest.h>

namespace spillway {
namespace {

using namespace std::chrono_literals;

class CommitPacerTest : public testing::Test {
 protected:
  void join(std::size_t clients) {
    while (clients-- > 0) pacer.note_joined(++waiting_);
  }
  void sync() {
    pacer.note_submitted(now);
    now += 100us;
    pacer.note_released(now);
    waiting_ = 0;
  }

  CommitPacer pacer;
  Instant now = Instant() + 1h;

 private:
  std::size_t waiting_ = 0;
};

TEST_F(CommitPacerTest, AFewClientsNeverWaitForCompany) {
  join(7);
  sync();
  join(1);
  EXPECT_FALSE(pacer.gathering(now));
}

TEST_F(CommitPacerTest, CommitWaitsForHalfOfACrowd) {
  join(50);
  sync();
  join(24);
  EXPECT_TRUE(pacer.gathering(now));
  EXPECT_FALSE(pacer.group_complete());
  join(1);
  EXPECT_FALSE(pacer.gathering(now));
  EXPECT_TRUE(pacer.group_complete());
}

TEST_F(CommitPacerTest, WaitEndsSoonAfterTheLastRelease) {
  join(50);
  sync();
  join(1);
  EXPECT_TRUE(pacer.gathering(now + 299us));
  EXPECT_FALSE(pacer.gathering(now + 300us));
}

TEST_F(CommitPacerTest, CrowdThatHasLeftIsForgotten) {
  join(10'000);
  sync();
  for (int commit = 0; commit < 64; ++commit) {
    join(1);
    now += 300us;
    sync();
  }
  join(1);
  EXPECT_FALSE(pacer.gathering(now));
}

}  // namespace
}  // namespace spillway
