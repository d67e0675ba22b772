#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/mailbox.h"
#include "spillway/clock.h"
#include "spillway/worker_pool.h"
#include "storage/store/store.h"

namespace spillway {

// Looks after the store's disk in the background: measures it, and wins back the space of deleted
// keys and flushed databases. For the executor alone.
class StoreKeeper {
 public:
  StoreKeeper(FileSystem& files, std::string directory, Store& store, Mailbox& mailbox);
  ~StoreKeeper();

  // As last measured.
  const Store::Usage& usage() const { return usage_; }
  std::uint64_t free_bytes() const { return free_bytes_; }
  // What must stay free for the log to grow, the largest compaction, and `checkpoint_bytes`.
  std::uint64_t reserve_bytes(std::uint64_t checkpoint_bytes) const;

  // `state` is the one that the store has now.
  void note_checkpoint(const StoreState& state);
  void tick(Instant now);

 private:
  void reclaim_next();

  FileSystem& files_;
  const std::string directory_;
  Store& store_;
  Mailbox& mailbox_;
  Store::Usage usage_;
  std::uint64_t free_bytes_;
  Instant measure_at_;
  bool measuring_ = false;
  std::optional<StoreState> unreclaimed_;
  bool reclaiming_ = false;
  // One for each job.
  WorkerPool workers_{"store-keeper", 2};
};

}  // namespace spillway
