#include "engine/write_gate.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

namespace spillway {

void WriteGate::update(Instant now) {
  using Seconds = std::chrono::duration<double>;
  const Seconds elapsed = now - std::exchange(updated_at_, now);
  if (!checkpointer_.running() || checkpointer_.failure()) {
    pacing_.reset();
    load_allowed_ = 1;
  } else if (std::exchange(pacing_, checkpointer_.checkpoints()) != checkpointer_.checkpoints()) {
    const double load = std::min(checkpointer_.load(), 1.0);
    load_allowed_ = load + (1 - load) / 4;
  } else {
    // Most of the room is given out in the time that the last checkpoint took.
    const Seconds period = std::max<Seconds>(checkpointer_.last_duration() / 2, Seconds(0.02));
    load_allowed_ += (1 - load_allowed_) * std::min(1.0, elapsed / period);
  }
  backlog_bytes_max_ = budget_.buffer_bytes();

  const bool disk_short = spare_disk_bytes() == 0;
  if (std::exchange(disk_short_, disk_short) == disk_short) return;
  spdlog::warn(disk_short ? "The disk is short of room: writes that add data are refused"
                          : "The disk has room again");
}

std::uint64_t WriteGate::spare_disk_bytes() const {
  const std::uint64_t reserve = keeper_.reserve_bytes(ledger_.dirty_bytes + ledger_.sealed_bytes);
  return keeper_.free_bytes() - std::min(keeper_.free_bytes(), reserve);
}

std::optional<std::string> WriteGate::refusal(bool grows_data) const {
  if (disk_short_ && grows_data) {
    return fmt::format(
        "MISCONF The disk has {} bytes free, which Spillway needs for checkpoints and compaction. "
        "Writes that add data are refused until there is more room.",
        keeper_.free_bytes());
  }
  if (checkpointer_.failure() && checkpointer_.load() >= 1) {
    return "MISCONF Writes are refused until a checkpoint succeeds: " + *checkpointer_.failure();
  }
  return std::nullopt;
}

}  // namespace spillway
