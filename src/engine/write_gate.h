#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "engine/checkpointer.h"
#include "engine/committer.h"
#include "engine/memory_budget.h"
#include "engine/store_keeper.h"

namespace spillway {

// Decides whether a write runs now, waits, or is refused. While a checkpoint is written, the room
// that is left is handed out bit by bit, so that writers slow down instead of hitting a wall.
// For the executor alone.
class WriteGate {
 public:
  WriteGate(const Checkpointer& checkpointer, const Committer& committer, const StoreKeeper& keeper,
            const MemoryBudget& budget, const Ledger& ledger)
      : checkpointer_(checkpointer),
        committer_(committer),
        keeper_(keeper),
        budget_(budget),
        ledger_(ledger) {}

  // Call it each turn.
  void update(Instant now);

  bool open() const {
    return checkpointer_.load() < load_allowed_ && committer_.backlog_bytes() < backlog_bytes_max_;
  }
  bool disk_short() const { return disk_short_; }
  // Only a client's deletion of whole keys may be logged, and in the end not even that.
  bool disk_full() const { return disk_full_; }
  // Beyond what must stay free.
  std::uint64_t spare_disk_bytes() const;
  // The part of that which unread replies may take, so that they give way before writes do.
  std::uint64_t spool_bytes() const;
  // The error for a write that cannot run, and would wait in vain.
  std::optional<std::string> refusal(bool grows_data, bool deletes_keys = false) const;
  // The same for a request that is by itself too large for the room that there is.
  std::optional<std::string> refusal_of_size(std::uint64_t bytes, bool grows_data) const;

 private:
  const Checkpointer& checkpointer_;
  const Committer& committer_;
  const StoreKeeper& keeper_;
  const MemoryBudget& budget_;
  const Ledger& ledger_;
  double load_allowed_ = 1;
  // The number of checkpoints that had landed when the one being paced for began.
  std::optional<std::uint64_t> pacing_;
  Instant updated_at_;
  std::size_t backlog_bytes_max_ = 0;
  bool disk_short_ = false;
  bool disk_full_ = false;
};

}  // namespace spillway
