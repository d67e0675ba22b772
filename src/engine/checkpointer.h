#pragma once

#include <atomic>
#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <string>

#include "engine/base_rewriter.h"
#include "engine/committer.h"
#include "engine/data_directory.h"
#include "engine/mailbox.h"
#include "engine/snapshot_queue.h"
#include "engine/store_keeper.h"
#include "keyspace/databases.h"

namespace spillway {

// How full of unspillable entries the hot set may get, as a share of its limit.
constexpr double kDirtyShareMax = 0.8;
// A checkpoint starts at this load, which leaves the next one room to fill while it is written.
constexpr double kCheckpointLoad = 0.42;

// Decides when to checkpoint, and has each written on its own thread, one at a time.
// For the executor alone.
class Checkpointer {
 public:
  struct Parts {
    Databases& databases;
    DataDirectory& directory;
    LogWriter& log;
    Committer& committer;
    SnapshotQueue& snapshots;
    const BaseRewriter& rewriter;
    StoreKeeper& keeper;
    WorkerPool& readers;
    Mailbox& mailbox;
    const Settings& settings;
    const Clock& clock;
  };

  explicit Checkpointer(const Parts& parts);

  // What is not yet in the store, as a share of what memory or the replay time allows.
  double load() const;
  // How long a restart would take to replay that, by an estimate.
  double replay_seconds() const { return sealed_replay_seconds_ + open_replay_seconds(); }
  bool running() const { return job_ != nullptr; }
  bool writes_paused(Instant now) const;
  // Why the last attempt failed, until one succeeds.
  const std::optional<std::string>& failure() const { return parts_.snapshots.failure; }

  // Starts one as soon as possible, if anything has changed.
  void request() { requested_ = true; }
  // Lands the one under way if it is written, and starts another if one is due.
  void advance(Instant now);
  // Blocks until the attempt under way, if there is one, has landed or failed.
  void await_attempt();
  // These block, and throw StorageError. The first waits for the one under way.
  void finish();
  void checkpoint_everything();

  // Waits for the thread, and lands nothing.
  void abandon() {
    hurried_ = true;
    worker_.stop();
  }

  std::uint64_t checkpoints() const { return checkpoints_; }
  std::chrono::nanoseconds last_duration() const { return last_duration_; }

 private:
  struct Job;

  double open_replay_seconds() const;
  bool has_changes() const;
  bool due(Instant now) const;
  void start();
  void launch();
  void write(Job& job);
  void let_compaction_catch_up() const;
  void land();

  const Parts parts_;
  std::shared_ptr<Job> job_;
  // Invalid between a failure and the next attempt.
  std::future<void> outcome_;
  Instant retry_at_;
  std::atomic<bool> hurried_ = false;
  bool requested_ = false;

  double sealed_replay_seconds_ = 0;
  // The time to read the whole store into memory, if it fits there.
  double warming_seconds_ = 0;
  CommitNumber commit_seen_ = 0;
  Instant written_at_;
  Instant started_at_;
  std::uint64_t checkpoints_ = 0;
  std::chrono::nanoseconds last_duration_{};
  WorkerPool worker_{"checkpointer", 1};
};

}  // namespace spillway
