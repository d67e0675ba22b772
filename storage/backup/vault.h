#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "storage/backup/backup_record.h"
#include "storage/backup/log_shelf.h"
#include "storage/backup/store_shelf.h"

namespace spillway {

// A folder of backups. A backup exists once its record does, and all that the record names is
// durable by then. See docs/backup.md. Failures throw StorageError.
class Vault {
 public:
  enum class Access : std::uint8_t {
    // Takes no lock and writes nothing.
    kRead,
    // One at a time may.
    kChange,
    // The same, and a missing or empty folder becomes a vault.
    kCreate,
  };

  struct Fault {
    std::uint64_t backup = 0;
    std::string text;
  };

  Vault(FileSystem& files, std::string path, Access access);

  FileSystem& files() const { return files_; }
  const std::string& path() const { return path_; }
  const StoreShelf& stores() const { return stores_; }
  const LogShelf& logs() const { return logs_; }

  // Oldest first.
  const std::vector<BackupRecord>& backups() const { return backups_; }
  // What is wrong with each record that cannot be read, by its id.
  const std::map<std::uint64_t, std::string>& unreadable() const { return unreadable_; }
  // Throws if there is no such backup.
  const BackupRecord& backup(std::uint64_t id) const;
  // 0 if it is empty.
  std::uint64_t last_id() const;

  void publish(const BackupRecord& record);
  // Deletes what no backup needs, such as what an interrupted one left.
  void sweep();
  // Deletes all but the newest `count` backups, and returns their ids. Refuses if the newest is
  // damaged.
  std::vector<std::uint64_t> prune(std::uint64_t count, const OnBytes& on_bytes);

  // Reads every byte that the backup needs, bar the files that have a verdict.
  std::vector<Fault> verify(const BackupRecord& record, Verdicts& verdicts,
                            const OnBytes& on_bytes) const;

 private:
  void create();
  void read_records();
  std::string record_path(std::uint64_t id) const;

  FileSystem& files_;
  const std::string path_;
  const std::string marker_path_ = path_ + "/spillway.vault";
  const std::string records_path_ = path_ + "/backups";
  const std::string logs_path_ = path_ + "/log";
  const StoreShelf stores_{files_, path_ + "/store"};
  const LogShelf logs_{files_, logs_path_};
  std::unique_ptr<File> lock_;
  std::vector<BackupRecord> backups_;
  std::map<std::uint64_t, std::string> unreadable_;
};

}  // namespace spillway
