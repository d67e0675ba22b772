#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "storage/aof/aof_layout.h"
#include "storage/backup/backup_record.h"

namespace spillway {

// A vault's copies of base and incr files. An incr file only ever grows, so backups share one copy
// and each notes a length. Failures throw StorageError.
class LogShelf {
 public:
  LogShelf(FileSystem& files, std::string path) : files_(files), path_(std::move(path)) {}

  std::string incr_path(Lineage lineage, const KeptIncr& incr) const;
  std::string base_path(const BackupRecord& record) const;

  // Copies a range of a file to the same place in one on the shelf, durably. Returns its hash.
  std::uint64_t copy(const std::string& from, const std::string& to, std::uint64_t start,
                     std::uint64_t end, const OnBytes& on_bytes) const;
  // Deletes all that none of these needs.
  void keep_only(const std::vector<BackupRecord>& records) const;

  // These throw VaultDamage too.
  void verify_base(const BackupRecord& record, const OnBytes& on_bytes) const;
  // Checks the commits from `start` on, or all of them if it is zero, up to the last that is not
  // later than `until`. Returns just those.
  AofLayout verify_commits(const BackupRecord& record, const LogPosition& start,
                           std::optional<UnixMillis> until) const;
  void verify_incr(Lineage lineage, const KeptIncr& incr) const;

 private:
  FileSystem& files_;
  const std::string path_;
};

}  // namespace spillway
