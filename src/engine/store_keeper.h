#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "engine/mailbox.h"
#include "spillway/clock.h"
#include "spillway/worker_pool.h"
#include "storage/store/store.h"

namespace spillway {

// Looks after the store's disk in the background: measures it, wins back the space of deleted
// keys and flushed databases, and merges sorted runs once writes pause. For the executor alone.
class StoreKeeper {
 public:
  StoreKeeper(FileSystem& files, std::string directory, Store& store, Mailbox& mailbox);
  ~StoreKeeper();

  // As last measured.
  const Store::Usage& usage() const { return usage_; }
  // Measures on the spot if a checkpoint has landed since.
  const Store::Usage& current_usage();
  std::uint64_t free_bytes() const { return free_bytes_; }
  // Whether that has been measured since the last call.
  bool take_news() { return std::exchange(has_news_, false); }
  // What must stay free for the log to grow, the largest compaction, and `checkpoint_bytes`.
  std::uint64_t reserve_bytes(std::uint64_t checkpoint_bytes) const;

  // `state` is the one that the store has now.
  void note_checkpoint(const StoreState& state);
  // Compaction can free nothing that a base rewrite's snapshot holds, so it waits for that.
  void tick(Instant now, bool rewriting, bool writes_paused);
  // Call it each turn, since a busy log can use up a full disk's reserve between two ticks.
  void follow_log(Instant now, std::uint64_t file_bytes);

 private:
  void measure(Instant now);
  void compact(std::function<void()> work);

  FileSystem& files_;
  const std::string directory_;
  Store& store_;
  Mailbox& mailbox_;
  Store::Usage usage_;
  std::uint64_t free_bytes_;
  Instant measure_at_;
  Instant measure_usage_at_;
  bool measuring_ = false;
  bool has_news_ = true;
  std::uint64_t measured_log_mebibytes_ = 0;
  std::uint64_t checkpoints_ = 0;
  // How many of them `usage_` includes.
  std::uint64_t measured_checkpoints_ = 0;
  std::optional<StoreState> unreclaimed_;
  Instant merge_at_;
  bool compacting_ = false;
  // One for each job.
  WorkerPool workers_{"store-keeper", 2};
};

}  // namespace spillway
