#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <variant>

#include "spillway/byte_buffer.h"
#include "spillway/clock.h"
#include "spillway/fsync_policy.h"
#include "storage/aof/aof_directory.h"

namespace spillway {

// Writes commits to the log on its own thread, in the order given. Any thread may call. If a write
// or a sync fails the process halts, so that nothing is acknowledged on a disk in an unknown state.
class LogWriter {
 public:
  // Starts a new incr file. `on_release` runs on the writer's thread whenever `released` advances.
  LogWriter(AofDirectory& directory, Lineage lineage, CommitNumber last_commit, FsyncPolicy policy,
            const Clock& clock, std::function<void()> on_release);
  // Without `finish`, leaves the file as a crash would.
  ~LogWriter();

  // Numbers must rise.
  void submit(CommitNumber number, ByteBuffer commands);
  // An empty buffer, with the room of an earlier commit if there is one to spare.
  ByteBuffer spare_buffer();
  // The position after all that is submitted so far. With `rotate`, that starts a new incr file.
  std::future<LogPosition> mark(bool rotate);
  // Makes durable all that is released or marked.
  void sync();
  // The same on another thread, which then calls `on_release`.
  void sync_soon();
  // Writes what is left, then closes the file in a form that Redis loads.
  void finish();

  // The newest commit that may be acknowledged under the fsync policy.
  CommitNumber released() const { return released_; }
  CommitNumber synced() const { return synced_; }
  std::size_t queued_bytes() const { return queued_bytes_; }
  std::uint64_t file_bytes() const { return file_bytes_; }
  // Of the syncs that have made a commit durable.
  std::uint64_t syncs() const { return syncs_; }
  std::chrono::nanoseconds sync_time() const { return sync_time_; }
  FsyncPolicy policy() const { return policy_; }
  void set_policy(FsyncPolicy policy) { policy_ = policy; }

 private:
  struct Commit {
    CommitNumber number = 0;
    ByteBuffer commands;
  };
  struct Mark {
    bool rotate = false;
    std::promise<LogPosition> position;
  };
  using Task = std::variant<Commit, Mark>;

  void enqueue(Task task);
  void stop_threads();
  void write_until_stopped();
  void sync_each_second();
  void note_synced(CommitNumber commit, Instant began);
  void perform(Commit& commit);
  void perform(Mark& mark);

  AofDirectory& directory_;
  const Lineage lineage_;
  const Clock& clock_;
  const std::function<void()> on_release_;
  std::atomic<FsyncPolicy> policy_;
  std::atomic<CommitNumber> released_;
  std::atomic<CommitNumber> synced_;
  std::atomic<std::size_t> queued_bytes_ = 0;
  std::atomic<std::uint64_t> file_bytes_ = 0;
  std::atomic<std::uint64_t> syncs_ = 0;
  std::atomic<std::chrono::nanoseconds> sync_time_{};

  // Held to sync the file, and to replace it. The writer's thread appends without it.
  std::mutex file_mutex_;
  std::unique_ptr<IncrWriter> file_;

  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable syncer_called_;
  std::deque<Task> tasks_;
  ByteBuffer spare_;
  bool sync_wanted_ = false;
  bool stopping_ = false;

  std::thread writer_;
  // Apart from the writer, so that a slow sync holds up no acknowledgement under `everysec`.
  std::thread syncer_;
};

}  // namespace spillway
