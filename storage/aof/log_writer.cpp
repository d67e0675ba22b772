#include "storage/aof/log_writer.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "spillway/scheduling.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kSpareBytesMax = 2 * kMiB;
constexpr auto kIdleTime = 100ms;

template <typename Action>
void halt_on_failure(Action action) {
  try {
    action();
  } catch (const StorageError& error) {
    halt(error.what());
  }
}

}  // namespace

LogWriter::LogWriter(AofDirectory& directory, Lineage lineage, CommitNumber last_commit,
                     FsyncPolicy policy, const Clock& clock, std::function<void()> on_release)
    : directory_(directory),
      lineage_(lineage),
      clock_(clock),
      on_release_(std::move(on_release)),
      policy_(policy),
      released_(last_commit),
      synced_(last_commit),
      file_(directory.start_incr(lineage, last_commit)),
      writer_([this] { halt_on_failure([this] { write_until_stopped(); }); }),
      syncer_([this] { sync_each_second(); }) {
  pthread_setname_np(writer_.native_handle(), "log-writer");
  pthread_setname_np(syncer_.native_handle(), "log-syncer");
}

LogWriter::~LogWriter() { stop_threads(); }

void LogWriter::submit(CommitNumber number, ByteBuffer commands) {
  queued_bytes_ += commands.size();
  enqueue(Commit{number, std::move(commands)});
}

ByteBuffer LogWriter::spare_buffer() {
  const std::lock_guard lock(mutex_);
  return std::move(spare_);
}

std::future<LogPosition> LogWriter::mark(bool rotate) {
  Mark mark{.rotate = rotate};
  std::future<LogPosition> position = mark.position.get_future();
  enqueue(std::move(mark));
  return position;
}

void LogWriter::sync() {
  const std::lock_guard lock(file_mutex_);
  const CommitNumber written = released_;
  const Instant began = clock_.instant();
  halt_on_failure([this] { file_->sync(); });
  note_synced(written, began);
}

void LogWriter::sync_soon() {
  if (synced_ >= released_) return;
  {
    const std::lock_guard lock(mutex_);
    sync_wanted_ = true;
  }
  syncer_called_.notify_one();
}

void LogWriter::finish() {
  stop_threads();
  // A backup may still sync. If it did so just before the file is cut, the cut would get no sync.
  const std::lock_guard lock(file_mutex_);
  halt_on_failure([this] { file_->finish(clock_.now()); });
}

void LogWriter::enqueue(Task task) {
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  work_arrived_.notify_one();
}

void LogWriter::stop_threads() {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(stopping_, true)) return;
  }
  work_arrived_.notify_one();
  syncer_called_.notify_one();
  writer_.join();
  syncer_.join();
}

void LogWriter::write_until_stopped() {
  prefer_prompt_wakeups();
  while (true) {
    std::unique_lock lock(mutex_);
    if (!work_arrived_.wait_for(lock, kIdleTime, [this] { return stopping_ || !tasks_.empty(); })) {
      lock.unlock();
      if (file_->vouch(clock_.now()) && policy_ == FsyncPolicy::kAlways) sync();
      continue;
    }
    if (tasks_.empty()) return;
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    std::visit([this](auto& work) { perform(work); }, task);
  }
}

void LogWriter::sync_each_second() {
  std::unique_lock lock(mutex_);
  while (true) {
    syncer_called_.wait_for(lock, 1s, [this] { return stopping_ || sync_wanted_; });
    if (stopping_) return;
    const bool wanted = std::exchange(sync_wanted_, false);
    lock.unlock();
    if (wanted || policy_ != FsyncPolicy::kNo) sync();
    if (wanted) on_release_();
    lock.lock();
  }
}

// Under `file_mutex_`.
void LogWriter::note_synced(CommitNumber commit, Instant began) {
  if (commit <= synced_) return;
  synced_ = commit;
  ++syncs_;
  sync_time_ = sync_time() + (clock_.instant() - began);
}

void LogWriter::perform(Commit& commit) {
  const std::size_t bytes = commit.commands.size();
  if (policy_ == FsyncPolicy::kAlways) {
    const std::lock_guard lock(file_mutex_);
    const Instant began = clock_.instant();
    file_->append_durably(commit.number, clock_.now(), commit.commands);
    note_synced(commit.number, began);
  } else {
    file_->append(commit.number, clock_.now(), commit.commands);
  }
  file_bytes_ = file_->position().offset;
  if (commit.commands.capacity() <= kSpareBytesMax) {
    commit.commands.clear();
    const std::lock_guard lock(mutex_);
    spare_.swap(commit.commands);
  }
  queued_bytes_ -= bytes;
  released_ = commit.number;
  on_release_();
}

void LogWriter::perform(Mark& mark) {
  if (mark.rotate) {
    const std::lock_guard lock(file_mutex_);
    file_->finish(clock_.now());
    file_ = directory_.start_incr(lineage_, file_->position().commit);
    file_bytes_ = 0;
  }
  mark.position.set_value(file_->position());
}

}  // namespace spillway
