#include "storage/backup/create_backup.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "storage/aof/aof_reader.h"
#include "storage/aof/incr_reader.h"

namespace spillway {
namespace {

struct LatestTime final : AofVisitor {
  std::uint64_t rdb(const AofFile& file) override {
    throw StorageError(file.path + " is no incr file");
  }
  void command(const AofCommand& /*command*/) override {}
  void time(UnixMillis written) override { latest = std::max(latest, written); }

  UnixMillis latest;
};

// A file's header has no time, but its base was written after it was begun.
UnixMillis written_at(const std::string& path) {
  std::error_code unknown;
  const std::filesystem::file_time_type time = std::filesystem::last_write_time(path, unknown);
  if (unknown) return UnixMillis::max();
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::file_clock::to_sys(time));
}

class Copier {
 public:
  Copier(StillDirectory& source, const Vault& vault, const BackupOrder& order)
      : source_(source),
        files_(source.files()),
        vault_(vault),
        order_(order),
        state_(source.state()) {}

  BackupRecord copy() {
    record_ = {.id = vault_.last_id() + 1, .lineage = state_.lineage, .time = order_.time};
    AofLayout log = source_.log();
    if (order_.log_end) log.files.back().end = *order_.log_end;
    const std::optional<AofFile> base =
        order_.history && log.files.front().base ? std::optional(log.files.front()) : std::nullopt;
    // Without a base, an earlier file may hold the data that a full sync has replaced.
    std::erase_if(log.files, [&](const AofFile& file) {
      return file.base || (!base && file.sequence < state_.log_position.file);
    });
    for (const AofFile& file : log.files) copy_incr(file, &file == &log.files.back());
    if (record_.incr(state_.log_position.file) == nullptr) {
      throw StorageError(fmt::format("the store needs incr file {}, which {} does not list",
                                     state_.log_position.file, log.manifest_path));
    }
    if (base) copy_base(*base);

    record_.store.position = state_.log_position;
    record_.store.since = time_at(state_.log_position);
    for (const StoredDatabase& database : state_.databases)
      record_.store.keys += database.counts.keys;
    vault_.stores().add(source_.store(), record_, order_.on_bytes);
    return record_;
  }

 private:
  void copy_incr(AofFile file, bool last) {
    IncrReader reader(files_, file.path, file.end);
    const std::optional<IncrHeader>& header = reader.header();
    if (!header || header->lineage != state_.lineage || header->sequence != file.sequence) {
      throw StorageError(
          fmt::format("{} is not incr file {} of this database", file.path, file.sequence));
    }
    KeptIncr kept{.sequence = file.sequence, .salt = header->salt};
    const std::string target = vault_.logs().incr_path(record_.lineage, kept);

    const std::uint64_t held = held_bytes(kept, target);
    if (const std::optional<CommitTrailer> trailer =
            held > 0 ? reader.trailer_ending_at(held) : std::nullopt) {
      file.start = held;
      commit_ = trailer->number;
    } else if (file.sequence == state_.log_position.file &&
               state_.log_position.offset <= reader.offset()) {
      commit_ = state_.log_position.commit;
    }
    LatestTime visitor;
    const AofEnd end = read_aof(files_, {.files = {file}, .after_commit = commit_}, visitor);
    if (!end.position)
      throw StorageError(file.path +
                         " holds Redis's writes too, which the server takes up when it starts");
    if (end.torn && (!last || order_.log_end)) throw StorageError(end.torn->describe());
    if (end.position->offset > 0) commit_ = end.position->commit;
    record_.time = std::max(record_.time, visitor.latest);

    kept.bytes = std::max(end.position->offset, reader.offset());
    if (kept.bytes > held) {
      vault_.logs().copy(file.path, target, held, kept.bytes, order_.on_bytes);
      record_.copied_bytes += kept.bytes - held;
    }
    record_.incrs.push_back(kept);
    paths_.push_back(file.path);
  }

  // How much of an incr file earlier backups have checked and copied, if that is still there.
  std::uint64_t held_bytes(const KeptIncr& incr, const std::string& target) const {
    std::uint64_t bytes = 0;
    for (const BackupRecord& earlier : vault_.backups()) {
      const KeptIncr* const same = earlier.incr(incr.sequence);
      if (same != nullptr && same->salt == incr.salt) bytes = std::max(bytes, same->bytes);
    }
    return files_.size(target).value_or(0) >= bytes ? bytes : 0;
  }

  void copy_base(const AofFile& base) {
    const std::string target = vault_.logs().base_path(record_);
    for (const BackupRecord& earlier : vault_.backups()) {
      if (earlier.base && vault_.logs().base_path(earlier) == target &&
          files_.size(target) == earlier.base->bytes) {
        record_.base = earlier.base;
        return;
      }
    }
    check_rdb_file(files_, base.path);
    record_.base = {.bytes = base.size,
                    .hash = vault_.logs().copy(base.path, target, 0, base.size, order_.on_bytes),
                    .since = std::min(written_at(base.path), time_at({.file = base.sequence}))};
    record_.copied_bytes += base.size;
  }

  // A time by which all before `position` was written, and nothing after it earlier.
  UnixMillis time_at(const LogPosition& position) const {
    for (std::size_t index = 0; index < paths_.size(); ++index) {
      const KeptIncr& incr = record_.incrs[index];
      if (incr.sequence < position.file) continue;
      IncrReader reader(files_, paths_[index], incr.bytes);
      if (incr.sequence == position.file && position.offset > reader.offset()) {
        const std::optional<CommitTrailer> trailer = reader.trailer_ending_at(position.offset);
        if (trailer && trailer->number == position.commit) return trailer->time;
        throw StorageError(fmt::format("{} lacks commit {}, which the store holds", paths_[index],
                                       position.commit));
      }
      if (const std::optional<IncrReader::Commit> first = reader.next()) return first->trailer.time;
    }
    return record_.time;
  }

  StillDirectory& source_;
  FileSystem& files_;
  const Vault& vault_;
  const BackupOrder& order_;
  const StoreState& state_;
  BackupRecord record_;
  // Of the record's incr files, in the source.
  std::vector<std::string> paths_;
  // The last one read.
  std::optional<CommitNumber> commit_;
};

}  // namespace

BackupRecord create_backup(StillDirectory& source, Vault& vault, const BackupOrder& order) {
  vault.sweep();
  BackupRecord record = Copier(source, vault, order).copy();
  vault.publish(record);
  return record;
}

}  // namespace spillway
