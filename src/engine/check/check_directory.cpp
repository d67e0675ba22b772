#include "engine/check/check_directory.h"

#include <absl/functional/function_ref.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/check/key_check.h"
#include "storage/aof/aof_reader.h"
#include "storage/aof/incr_reader.h"
#include "storage/store/inspection.h"

namespace spillway {
namespace {

using Part = CheckReport::Part;

class DirectoryCheck final : AofVisitor {
 public:
  DirectoryCheck(StillDirectory& directory,
                 const std::function<void(std::uint64_t, std::uint64_t)>& progress)
      : directory_(directory), files_(directory.files()), progress_(progress) {}

  CheckReport run() {
    attempt(Part::kStore, [&] { state_ = &directory_.state(); });
    attempt(Part::kNeededLog, [&] { log_ = directory_.log(); });
    total_bytes_ = log_.total_bytes();
    if (state_ != nullptr) attempt(Part::kStore, [&] { check_store(); });
    if (!log_.files.empty()) check_log();
    return report_;
  }

 private:
  void attempt(Part part, absl::FunctionRef<void()> step) {
    try {
      step();
    } catch (const StorageError& error) {
      report_.add(part, error.what());
    }
  }

  void advance(std::uint64_t bytes) {
    progress_(std::min(done_bytes_ += bytes, total_bytes_), total_bytes_);
  }

  void check_store() {
    const Store& store = directory_.store();
    total_bytes_ += 2 * store.usage().total_bytes;
    for (const StoredFamily& family : list_families(store)) {
      for (const std::string& path : family.table_paths) {
        ++report_.tables;
        if (const auto fault = check_table(store, path))
          report_.add(Part::kStore, fmt::format("{} is damaged: {}", path, *fault));
        advance(files_.size(path).value_or(0));
      }
    }
    if (!report_.store_damaged)
      check_keys(store, *state_, report_, [&](std::uint64_t bytes) { advance(bytes); });
  }

  // The part that a start reads is judged apart, since the rest can be done without.
  void check_log() {
    report_.log_files = log_.files.size();
    report_.has_base = log_.files.front().base;
    std::optional<std::string> fault;
    try {
      read(log_);
    } catch (const StorageError& error) {
      fault = error.what();
    }
    if (state_ != nullptr)
      attempt(Part::kNeededLog, [&] { check_needed_log(/*all_read=*/!fault); });
    if (!fault || (report_.needed_log_damaged && report_.faults.back().text == *fault)) return;
    report_.add(state_ != nullptr ? Part::kOldLog : Part::kNeededLog, *fault);
  }

  void check_needed_log(bool all_read) {
    const AofLayout needed = needed_log();
    if (!all_read) return read(needed);
    const AofFile& first = needed.files.front();
    IncrReader reader(files_, first.path);
    if (first.start <= reader.offset()) return;
    const std::optional<CommitTrailer> trailer = reader.trailer_ending_at(first.start);
    if (!trailer || trailer->number != needed.after_commit) {
      throw StorageError(fmt::format("{} lacks commit {}, which the store holds", first.path,
                                     *needed.after_commit));
    }
  }

  void read(const AofLayout& log) {
    const AofEnd end = read_aof(files_, log, *this);
    if (end.torn) report_.torn_tail = end.torn->describe();
  }

  AofLayout needed_log() const {
    const LogPosition& position = state_->log_position;
    AofLayout log = log_;
    std::erase_if(log.files,
                  [&](const AofFile& file) { return file.base || file.sequence < position.file; });
    if (log.files.empty() || log.files.front().sequence != position.file) {
      throw StorageError(fmt::format("the store needs incr file {}, which {} does not list",
                                     position.file, log.manifest_path));
    }
    AofFile& first = log.files.front();
    IncrReader reader(files_, first.path);
    if (!reader.header() || reader.header()->lineage != state_->lineage) {
      throw StorageError(first.path + " does not start with a header of this database");
    }
    if (position.offset > reader.size()) {
      throw StorageError(fmt::format("{} ends before offset {}, which the store has reached",
                                     first.path, position.offset));
    }
    first.start = position.offset;
    log.after_commit = position.commit;
    return log;
  }

  std::uint64_t rdb(const AofFile& file) override {
    const std::uint64_t end = check_rdb_file(files_, file.path);
    advance(end);
    return end;
  }
  void begin_file(const AofFile& file, const std::optional<IncrHeader>& header) override {
    if (file.base && file.size == 0) throw StorageError(file.path + " is empty");
    if (!file.base && !header)
      throw StorageError(file.path + " does not start with Spillway's header");
  }
  void command(const AofCommand& command) override {
    ++report_.commands;
    advance(command.bytes.size());
  }

  StillDirectory& directory_;
  FileSystem& files_;
  const std::function<void(std::uint64_t, std::uint64_t)>& progress_;
  CheckReport report_;
  // Null if the store does not open.
  const StoreState* state_ = nullptr;
  AofLayout log_;
  std::uint64_t done_bytes_ = 0;
  std::uint64_t total_bytes_ = 0;
};

}  // namespace

CheckReport check_directory(StillDirectory& directory,
                            const std::function<void(std::uint64_t, std::uint64_t)>& progress) {
  return DirectoryCheck(directory, progress).run();
}

}  // namespace spillway
