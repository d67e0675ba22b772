#pragma once

#include <cstdint>
#include <string>

#include "spillway/clock.h"

namespace spillway::tool {

// A line on standard error, if that is a terminal. It appears only once the job has taken a moment,
// and is wiped at the end.
class Progress {
 public:
  // Shows nothing.
  Progress() = default;
  // A job that streams to standard output shows none if that is a terminal too.
  explicit Progress(std::string label, bool streams = false);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Cheap enough to call for each key. A total of 0 stands for an unknown one.
  void update(std::uint64_t bytes_done, std::uint64_t bytes_total) {
    // Unsigned, so that a job which starts over is drawn too.
    if (enabled_ && bytes_done - bytes_seen_ >= kStepBytes) draw(bytes_done, bytes_total);
  }

 private:
  static constexpr std::uint64_t kStepBytes = std::uint64_t{256} * 1024;

  void draw(std::uint64_t bytes_done, std::uint64_t bytes_total);

  const std::string label_;
  const bool enabled_ = false;
  std::uint64_t bytes_seen_ = 0;
  Instant last_drawn_ = std::chrono::steady_clock::now();
  bool drawn_ = false;
};

}  // namespace spillway::tool
