#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "storage/backup/backup_record.h"
#include "storage/store/store.h"

namespace spillway {

// What was found wrong with each file that has been read, or else an empty text. Backups share
// files, and none is read twice.
using Verdicts = std::map<std::string, std::string>;

// A vault's copies of stores, which RocksDB's BackupEngine keeps. Failures throw StorageError.
class StoreShelf {
 public:
  StoreShelf(FileSystem& files, std::string path) : files_(files), path_(std::move(path)) {}

  // Copies the files that it lacks, checks their blocks, and notes the copy in `record`.
  void add(const Store& store, BackupRecord& record, const OnBytes& on_bytes) const;
  // Deletes all that none of these needs.
  void keep_only(const std::vector<BackupRecord>& records) const;

  // Checks each file's checksum as it copies it. Throws VaultDamage too.
  void restore(const BackupRecord& record, const std::string& store_path) const;
  // Returns a line for each fault.
  std::vector<std::string> verify(const BackupRecord& record, Verdicts& verdicts,
                                  const OnBytes& on_bytes) const;

 private:
  FileSystem& files_;
  const std::string path_;
};

}  // namespace spillway
