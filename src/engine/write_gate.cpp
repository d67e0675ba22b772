#include "engine/write_gate.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "spillway/surplus.h"

namespace spillway {
namespace {

// For the commits that are under way, and a restart. Deleting keys may take half of it.
constexpr std::uint64_t kLastBytes = 12 * kMiB;

}  // namespace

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
  backlog_bytes_max_ = std::min(budget_.buffer_bytes(),
                                std::max(kMiB, surplus(keeper_.free_bytes(), kLastBytes) / 2));

  const bool disk_full = keeper_.free_bytes() < kLastBytes;
  if (!std::exchange(disk_full_, disk_full) && disk_full) {
    spdlog::warn("The disk is full: all writes but those that delete keys are refused");
  }
  const bool disk_short = spare_disk_bytes() == 0;
  if (std::exchange(disk_short_, disk_short) == disk_short) return;
  spdlog::warn(disk_short ? "The disk is short of room: writes that add data are refused"
                          : "The disk has room again");
}

std::uint64_t WriteGate::spare_disk_bytes() const {
  return surplus(keeper_.free_bytes(),
                 keeper_.reserve_bytes(ledger_.dirty_bytes + ledger_.sealed_bytes));
}

// Half, since the last measurement may have missed what the one before it allowed.
std::uint64_t WriteGate::spool_bytes() const { return surplus(spare_disk_bytes(), 16 * kMiB) / 2; }

std::optional<std::string> WriteGate::refusal(bool grows_data, bool deletes_keys) const {
  if (disk_full_ && !(deletes_keys && keeper_.free_bytes() > kLastBytes / 2)) {
    return "MISCONF The disk is full. Writes are refused until there is more room.";
  }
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

std::optional<std::string> WriteGate::refusal_of_size(std::uint64_t bytes, bool grows_data) const {
  if (bytes < kMiB) return std::nullopt;
  // New data goes to the log, and then to the store.
  const std::uint64_t room =
      grows_data ? spare_disk_bytes() / 2 : surplus(keeper_.free_bytes(), kLastBytes);
  if (bytes <= room) return std::nullopt;
  return fmt::format("MISCONF The disk has room for a write of {} bytes, and this one has {}.",
                     room, bytes);
}

}  // namespace spillway
