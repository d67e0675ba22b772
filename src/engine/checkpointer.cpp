#include "engine/checkpointer.h"

#include <absl/cleanup/cleanup.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "engine/replay_cost.h"
#include "spillway/surplus.h"

namespace spillway {

using namespace std::chrono_literals;

struct Checkpointer::Job {
  Checkpoint checkpoint;
  std::shared_future<LogPosition> position;
  SnapshotQueue::Batch snapshots;
  bool trims_log = false;
  std::atomic<bool> ended = false;
};

Checkpointer::Checkpointer(const Parts& parts)
    : parts_(parts),
      warming_seconds_(replay_cost::of_warming(parts.directory.opening_state(),
                                               parts.keeper.usage().total_bytes,
                                               parts.databases.resident_limit())),
      written_at_(parts.clock.instant()) {}

double Checkpointer::load() const {
  const Ledger& ledger = parts_.databases.ledger();
  const double memory = static_cast<double>(ledger.dirty_bytes + ledger.sealed_bytes) /
                        (kDirtyShareMax * static_cast<double>(parts_.databases.resident_limit()));
  return std::max(memory, replay_seconds() / parts_.settings.checkpoint_replay_seconds);
}

bool Checkpointer::writes_paused(Instant now) const { return now - written_at_ >= 1s; }

void Checkpointer::advance(Instant now) {
  const CommitNumber commit = parts_.databases.open_commit();
  const bool submitted = std::exchange(commit_seen_, commit) != commit;
  if (submitted || !parts_.committer.builder().empty()) written_at_ = now;
  if (running() && job_->ended) await_attempt();
  if (running() && !outcome_.valid() && now >= retry_at_) launch();
  if (!running() && !parts_.databases.releasing() && due(now)) start();
}

void Checkpointer::await_attempt() {
  try {
    if (outcome_.valid()) finish();
  } catch (const StorageError& error) {
    spdlog::error("A checkpoint failed, and will be tried again: {}", error.what());
  }
}

void Checkpointer::finish() {
  if (!running()) return;
  if (!outcome_.valid()) launch();
  hurried_ = true;
  land();
}

void Checkpointer::checkpoint_everything() {
  finish();
  if (!has_changes() && parts_.snapshots.empty()) return;
  start();
  finish();
}

// Replay reads the keys that it edits one by one, until warming the whole store would be cheaper.
double Checkpointer::open_replay_seconds() const {
  const LogTail tail = parts_.committer.tail();
  const auto reads = static_cast<double>(parts_.databases.ledger().edited_keys);
  return static_cast<double>(tail.commands) * replay_cost::kCommand +
         static_cast<double>(tail.bytes) * replay_cost::kLogByte +
         static_cast<double>(parts_.databases.ledger().page_visits) * replay_cost::kPageVisit +
         std::min(reads * replay_cost::kRead, warming_seconds_);
}

bool Checkpointer::has_changes() const {
  return parts_.committer.tail().commands > 0 || parts_.databases.has_changes();
}

bool Checkpointer::due(Instant now) const {
  if (!parts_.snapshots.empty()) return true;
  if (!has_changes()) return false;
  const bool idle = writes_paused(now) && now - started_at_ >= 3s;
  return requested_ || idle || load() >= kCheckpointLoad;
}

void Checkpointer::start() {
  requested_ = false;
  started_at_ = parts_.clock.instant();
  sealed_replay_seconds_ = open_replay_seconds();
  job_ = std::make_shared<Job>();
  job_->snapshots = parts_.snapshots.take();
  // A base that is being written needs every incr file after it.
  job_->trims_log = !parts_.settings.appendonly && !parts_.rewriter.busy();
  job_->position = parts_.committer.end_tail(job_->snapshots.starts_file || job_->trims_log);
  job_->checkpoint = parts_.databases.seal();
  launch();
}

void Checkpointer::launch() {
  hurried_ = false;
  job_->ended = false;
  outcome_ = worker_.run([this, job = job_] {
    const absl::Cleanup announce = [&] {
      job->ended = true;
      parts_.mailbox.wake();
    };
    write(*job);
  });
}

void Checkpointer::write(Job& job) {
  job.checkpoint.state.log_position = job.position.get();
  parts_.log.sync();
  let_compaction_catch_up();
  write_checkpoint(job.checkpoint, parts_.directory.store(), parts_.readers);
  try {
    if (job.trims_log) parts_.directory.aof().trim(job.checkpoint.state.log_position.file);
  } catch (const StorageError& error) {
    spdlog::error("Trimming the log failed, and the next checkpoint will: {}", error.what());
  }
}

// Ingestion ignores RocksDB's write stalls. A slower checkpoint slows the writers in its turn.
void Checkpointer::let_compaction_catch_up() const {
  constexpr std::size_t kEasyRunsMax = 16;
  for (std::size_t waited = 0; !hurried_; ++waited) {
    const std::size_t runs = parts_.directory.store().usage().sorted_runs;
    const std::size_t excess = surplus(runs, kEasyRunsMax);
    if (waited >= excess * excess) return;
    std::this_thread::sleep_for(20ms);
  }
}

void Checkpointer::land() {
  try {
    outcome_.get();
  } catch (const StorageError& error) {
    parts_.snapshots.failure = error.what();
    retry_at_ = parts_.clock.instant() + 1s;
    throw;
  }
  const std::shared_ptr<Job> job = std::move(job_);
  const StoreState& state = job->checkpoint.state;
  parts_.snapshots.failure.reset();
  parts_.databases.land(job->checkpoint);
  for (const SnapshotQueue::Taker& taker : job->snapshots.takers) {
    taker(Snapshot(parts_.directory.store()), state);
  }
  parts_.keeper.note_checkpoint(state);

  ++checkpoints_;
  last_duration_ = parts_.clock.instant() - started_at_;
  sealed_replay_seconds_ = 0;
  warming_seconds_ = replay_cost::of_warming(state, parts_.keeper.usage().total_bytes,
                                             parts_.databases.resident_limit());
}

}  // namespace spillway
