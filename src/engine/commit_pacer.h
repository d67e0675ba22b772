#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "spillway/clock.h"

namespace spillway {

// Chooses when to sync for a crowd of clients. They get the most done as two equal groups: one is
// synced while the other takes its replies and sends more. Left alone they fall into many small
// groups, each of which pays for a sync. A few clients are never made to wait.
class CommitPacer {
 public:
  // A client's replies now wait for the open commit. `waiting` counts those of every commit.
  void note_joined(std::size_t waiting) {
    ++joined_;
    crowd_ = std::max(crowd_, waiting);
  }
  void note_released(Instant now) { released_at_ = now; }
  void note_submitted(Instant now) {
    // Those who did not come in time may have left.
    if (crowded() && !group_complete() && now - released_at_ >= kPatience) crowd_ -= crowd_ / 8;
    joined_ = 0;
    submitted_at_ = now;
  }

  bool group_complete() const { return crowded() && 2 * joined_ >= crowd_; }
  // Whether the open commit should wait for more clients, though the log writer is free.
  bool gathering(Instant now) const {
    return crowded() && !group_complete() && now - released_at_ < kPatience;
  }
  // Whether so many wait for a commit that a quick disk is about to release.
  bool release_near(std::size_t waiting, Instant now) const {
    return waiting >= kCrowdMin && now - submitted_at_ < kPatience;
  }

 private:
  static constexpr std::size_t kCrowdMin = 8;
  // About what a sync takes on a quick disk.
  static constexpr std::chrono::microseconds kPatience{300};

  bool crowded() const { return crowd_ >= kCrowdMin; }

  // The most clients that have lately waited at once.
  std::size_t crowd_ = 0;
  std::size_t joined_ = 0;
  Instant released_at_;
  Instant submitted_at_;
};

}  // namespace spillway
