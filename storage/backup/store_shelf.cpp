#include "storage/backup/store_shelf.h"

#include <fmt/core.h>
#include <isa-l/crc.h>
#include <rocksdb/env.h>
#include <rocksdb/utilities/backup_engine.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "spillway/byte_buffer.h"
#include "storage/file/whole_files.h"
#include "storage/store/database.h"
#include "storage/store/inspection.h"
#include "storage/store/rocksdb_file_system.h"

namespace spillway {
namespace {

constexpr std::string_view kSharedFolder = "shared_checksum";

// The engine gives the number of a lost backup out again, so each copy says whose it is.
std::string label_of(const BackupRecord& record) {
  return fmt::format("{} {} {}", record.id, record.lineage, to_unix_ms(record.time));
}

// `Engine` is BackupEngine or BackupEngineReadOnly.
template <typename Engine>
class Opened {
 public:
  // `store_env` reaches the store's files, if the shelf's own does not.
  Opened(FileSystem& files, const std::string& path, rocksdb::Env* store_env = nullptr)
      : path_(path), env_(rocksdb::NewCompositeEnv(adapt_for_rocksdb(files))) {
    rocksdb::BackupEngineOptions options(path, env_.get());
    // Each SstFileWriter draws a session id, so ingested tables of two stores have two names.
    options.share_files_with_checksum_naming = rocksdb::BackupEngineOptions::kUseDbSessionId |
                                               rocksdb::BackupEngineOptions::kFlagIncludeFileSize;
    options.backup_log_files = false;
    Engine* engine = nullptr;
    check(Engine::Open(options, store_env != nullptr ? store_env : env_.get(), &engine), "open");
    engine_.reset(engine);
  }

  Engine* operator->() const { return engine_.get(); }

  void check(const rocksdb::Status& status, std::string_view operation) const {
    if (status.ok()) return;
    const std::string message =
        fmt::format("cannot {} {}: {}", operation, path_, status.ToString());
    if (status.IsCorruption() || status.IsNotFound()) throw VaultDamage(message);
    throw StorageError(message);
  }

  void check_holds(const BackupRecord& record) const {
    rocksdb::BackupInfo info;
    const rocksdb::Status status = engine_->GetBackupInfo(record.store.number, &info);
    if (status.ok() && info.app_metadata == label_of(record)) return;
    throw VaultDamage(fmt::format("{}/meta/{} does not lead to the store of backup {}: {}", path_,
                                  record.store.number, record.id,
                                  status.ok() ? "it has another's label" : status.ToString()));
  }

 private:
  const std::string path_;
  const std::unique_ptr<rocksdb::Env> env_;
  std::unique_ptr<Engine> engine_;
};

std::string judge_file(FileSystem& files, const std::string& path, std::uint32_t expected_crc,
                       const OnBytes& on_bytes) {
  if (!files.exists(path)) return path + " is missing";
  const std::unique_ptr<File> file = files.open(path, OpenMode::kRead);
  std::string piece(kMiB, '\0');
  std::uint32_t crc = ~0U;
  for (std::uint64_t offset = 0;;) {
    const std::size_t bytes = file->read(offset, piece);
    if (bytes == 0) break;
    offset += bytes;
    crc = crc32_iscsi(reinterpret_cast<unsigned char*>(piece.data()), static_cast<int>(bytes), crc);
    on_bytes(bytes);
  }
  return ~crc == expected_crc ? "" : path + " fails its checksum";
}

}  // namespace

void StoreShelf::add(const Store& store, BackupRecord& record, const OnBytes& on_bytes) const {
  const Database& database = store.database();
  const Opened<rocksdb::BackupEngine> engine(files_, path_, database.env.get());
  std::set<std::string> held;
  for (const std::string& name : files_.list(fmt::format("{}/{}", path_, kSharedFolder))) {
    held.insert(fmt::format("{}/{}", kSharedFolder, name));
  }

  rocksdb::CreateBackupOptions options;
  options.progress_callback =
      [&, step = rocksdb::BackupEngineOptions("").callback_trigger_interval_size] {
        on_bytes(step);
      };
  engine.check(engine->CreateNewBackupWithMetadata(options, database.db.get(), label_of(record),
                                                   &record.store.number),
               "add to");
  rocksdb::BackupInfo info;
  engine.check(engine->GetBackupInfo(record.store.number, &info, /*include_file_details=*/true),
               "read");
  record.store.bytes = info.size;

  // The engine's checksums are of the bytes that it read, sound or not.
  for (const rocksdb::BackupFileInfo& file : info.file_details) {
    if (held.contains(file.relative_filename)) continue;
    record.copied_bytes += file.size;
    if (!file.relative_filename.ends_with(".sst")) continue;
    if (const auto fault = check_table(store, path_ + "/" + file.relative_filename)) {
      engine.check(engine->DeleteBackup(record.store.number), "delete from");
      // A shared file's name starts with the table's number.
      const std::string name = file.relative_filename.substr(kSharedFolder.size() + 1);
      throw StorageError(fmt::format("{}/{}.sst is damaged, so run `spillway store check`: {}",
                                     database.path, name.substr(0, name.find('_')), *fault));
    }
  }
}

void StoreShelf::keep_only(const std::vector<BackupRecord>& records) const {
  const Opened<rocksdb::BackupEngine> engine(files_, path_);
  std::vector<rocksdb::BackupID> numbers;
  engine->GetCorruptedBackups(&numbers);
  std::vector<rocksdb::BackupInfo> sound;
  engine->GetBackupInfo(&sound);
  for (const rocksdb::BackupInfo& info : sound) numbers.push_back(info.backup_id);
  for (const rocksdb::BackupID number : numbers) {
    if (std::ranges::none_of(
            records, [&](const BackupRecord& record) { return record.store.number == number; })) {
      engine.check(engine->DeleteBackup(number), "delete from");
    }
  }
  engine.check(engine->GarbageCollect(), "tidy");
}

void StoreShelf::restore(const BackupRecord& record, const std::string& store_path) const {
  const Opened<rocksdb::BackupEngineReadOnly> engine(files_, path_);
  engine.check_holds(record);
  engine.check(engine->RestoreDBFromBackup(record.store.number, store_path, store_path),
               "restore from");
}

// The engine's VerifyBackup reads a shared file again for each backup, and stops at one fault. So
// this takes the "PATH crc32 NUMBER" lines from its list.
std::vector<std::string> StoreShelf::verify(const BackupRecord& record, Verdicts& verdicts,
                                            const OnBytes& on_bytes) const {
  std::vector<std::string> faults;
  std::istringstream list(
      read_small_file(files_, fmt::format("{}/meta/{}", path_, record.store.number)).value_or(""));
  for (std::string line; std::getline(list, line);) {
    std::string name;
    std::string kind;
    std::uint32_t crc = 0;
    if (!(std::istringstream(line) >> name >> kind >> crc) || kind != "crc32") continue;
    const auto [verdict, fresh] = verdicts.try_emplace(line);
    if (fresh) verdict->second = judge_file(files_, path_ + "/" + name, crc, on_bytes);
    if (!verdict->second.empty()) faults.push_back(verdict->second);
  }
  try {
    if (faults.empty()) Opened<rocksdb::BackupEngineReadOnly>(files_, path_).check_holds(record);
  } catch (const StorageError& error) {
    faults.emplace_back(error.what());
  }
  return faults;
}

}  // namespace spillway
