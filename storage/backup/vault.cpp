#include "storage/backup/vault.h"

#include <absl/functional/function_ref.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "spillway/text.h"
#include "storage/file/whole_files.h"

namespace spillway {

Vault::Vault(FileSystem& files, std::string path, Access access)
    : files_(files), path_(std::move(path)) {
  if (!files_.exists(marker_path_)) {
    if (access != Access::kCreate)
      throw StorageError(path_ + " is not a vault: it has no spillway.vault");
    create();
  }
  if (access != Access::kRead) {
    lock_ = files_.open(marker_path_, OpenMode::kUpdate);
    if (!lock_->try_lock()) throw StorageError(path_ + " is in use by another backup or prune");
    files_.sync_directory(path_);
    files_.create_directory(records_path_);
    files_.create_directory(logs_path_);
  }
  if (files_.exists(records_path_)) read_records();
}

void Vault::create() {
  files_.create_directory(path_);
  files_.sync_directory(path_ + "/..");
  for (const std::string& name : files_.list(path_)) {
    if (name != "lost+found")
      throw StorageError(
          fmt::format("{} is neither a vault nor empty: it holds {}", path_, quote(name)));
  }
}

void Vault::read_records() {
  for (const std::string& name : files_.list(records_path_)) {
    const std::int64_t number = parse_integer(name).value_or(0);
    if (number <= 0) continue;
    const auto id = static_cast<std::uint64_t>(number);
    const std::string path = record_path(id);
    try {
      BackupRecord record = BackupRecord::parse(read_small_file(files_, path).value_or(""), path);
      if (record.id != id)
        throw VaultDamage(fmt::format("{} is the record of backup {}", path, record.id));
      backups_.push_back(std::move(record));
    } catch (const VaultDamage& damage) {
      unreadable_[id] = damage.what();
    }
  }
  std::ranges::sort(backups_, {}, &BackupRecord::id);
}

std::string Vault::record_path(std::uint64_t id) const {
  return fmt::format("{}/{}", records_path_, id);
}

const BackupRecord& Vault::backup(std::uint64_t id) const {
  const auto found = std::ranges::find(backups_, id, &BackupRecord::id);
  if (found != backups_.end()) return *found;
  if (unreadable_.contains(id)) throw VaultDamage(unreadable_.at(id));
  throw StorageError(last_id() == 0 ? path_ + " holds no backup"
                                    : fmt::format("{} has no backup {}", path_, id));
}

std::uint64_t Vault::last_id() const {
  return std::max(backups_.empty() ? 0 : backups_.back().id,
                  unreadable_.empty() ? 0 : unreadable_.rbegin()->first);
}

void Vault::publish(const BackupRecord& record) {
  files_.sync_directory(path_);
  replace_small_file(files_, records_path_, std::to_string(record.id), record.format());
  backups_.push_back(record);
}

void Vault::sweep() {
  // Nobody knows what those need, and a good copy of the record may yet be put back.
  if (!unreadable_.empty()) return;
  stores_.keep_only(backups_);
  logs_.keep_only(backups_);
}

std::vector<std::uint64_t> Vault::prune(std::uint64_t count, const OnBytes& on_bytes) {
  if (count == 0) throw StorageError("at least one backup must be kept");
  std::vector<std::uint64_t> ids;
  if (last_id() == 0) return ids;
  const BackupRecord& newest = backup(last_id());
  const std::uint64_t oldest_kept = backups_[backups_.size() - std::min(count, backups_.size())].id;
  for (const BackupRecord& record : backups_) ids.push_back(record.id);
  for (const auto& [id, fault] : unreadable_) ids.push_back(id);
  std::erase_if(ids, [&](std::uint64_t id) { return id >= oldest_kept; });
  std::ranges::sort(ids);

  Verdicts verdicts;
  const std::vector<Fault> faults =
      ids.empty() ? std::vector<Fault>() : verify(newest, verdicts, on_bytes);
  if (!faults.empty())
    throw VaultDamage("nothing is pruned while the newest backup is damaged: " +
                      faults.front().text);
  for (const std::uint64_t id : ids) {
    files_.remove(record_path(id));
    unreadable_.erase(id);
  }
  files_.sync_directory(records_path_);
  std::erase_if(backups_, [&](const BackupRecord& record) { return record.id < oldest_kept; });
  sweep();
  return ids;
}

std::vector<Vault::Fault> Vault::verify(const BackupRecord& record, Verdicts& verdicts,
                                        const OnBytes& on_bytes) const {
  std::vector<Fault> faults;
  for (std::string& text : stores_.verify(record, verdicts, on_bytes))
    faults.push_back({record.id, std::move(text)});

  const auto judge = [&](const std::string& part, absl::FunctionRef<void()> check) {
    const auto [verdict, fresh] = verdicts.try_emplace(part);
    try {
      if (fresh) check();
    } catch (const StorageError& error) {
      verdict->second = error.what();
    }
    if (!verdict->second.empty()) faults.push_back({record.id, verdict->second});
  };
  if (record.base) judge(logs_.base_path(record), [&] { logs_.verify_base(record, on_bytes); });
  for (const KeptIncr& incr : record.incrs) {
    judge(fmt::format("{} {}", logs_.incr_path(record.lineage, incr), incr.bytes), [&] {
      logs_.verify_incr(record.lineage, incr);
      on_bytes(incr.bytes);
    });
  }
  return faults;
}

}  // namespace spillway
