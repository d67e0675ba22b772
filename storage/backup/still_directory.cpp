#include "storage/backup/still_directory.h"

#include <utility>

#include "spillway/byte_buffer.h"
#include "storage/aof/log_recovery.h"
#include "storage/file/directory_lock.h"
#include "storage/rdb/rdb_reader.h"

namespace spillway {

StillDirectory::StillDirectory(FileSystem& files, std::string path)
    : files_(files), path_(std::move(path)) {
  if (!Store::exists(files_, path_) &&
      !files_.exists(path_ + "/" + std::string(AofDirectory::kName))) {
    throw StorageError(path_ + " is not a data directory: it has no store and no log");
  }
  lock_ = lock_if_stopped(files_, path_,
                          "stop its server first, or for a backup, give its --port or --socket");
}

const Store& StillDirectory::store() {
  if (store_) return *store_;
  const std::string store_path = path_ + "/" + std::string(Store::kName);
  if (!Store::exists(files_, path_)) throw StorageError(store_path + " is missing");
  auto store = std::make_unique<Store>(files_, path_, 32 * kMiB);
  std::optional<StoreState> state = store->read_state();
  if (!state) throw StorageError(store_path + " holds no checkpoint");
  state_ = *std::move(state);
  store_ = std::move(store);
  return *store_;
}

const StoreState& StillDirectory::state() {
  store();
  return state_;
}

AofLayout StillDirectory::log() {
  const AofDirectory aof(files_, path_);
  const std::optional<Manifest> manifest = aof.manifest();
  if (!manifest) throw StorageError(aof.manifest_path() + " is missing");
  identify_log(aof);
  AofLayout log{.manifest_path = aof.manifest_path()};
  const auto add = [&](const ManifestFile& listed, bool base) {
    const std::string path = aof.path(listed.name);
    const std::optional<std::uint64_t> size = files_.size(path);
    if (!size) throw StorageError(path + " is missing");
    log.files.push_back({.path = path, .size = *size, .base = base, .sequence = listed.sequence});
  };
  if (manifest->base->name != AofDirectory::kMissingBaseName) add(*manifest->base, true);
  for (const ManifestFile& incr : manifest->incrs) add(incr, false);
  return log;
}

std::uint64_t check_rdb_file(FileSystem& files, const std::string& path) {
  const std::unique_ptr<File> file = files.open(path, OpenMode::kRead);
  RdbReader reader(*file, path);
  while (reader.next() != nullptr) {
  }
  return reader.offset();
}

}  // namespace spillway
