#include "storage/backup/pinned_copy.h"

#include <rocksdb/utilities/checkpoint.h>

#include <chrono>

#include "storage/file/whole_files.h"
#include "storage/store/database.h"

namespace spillway {
namespace {

void link_log(const AofDirectory& aof, const Manifest& manifest, const std::string& path) {
  FileSystem& files = aof.files();
  const AofDirectory copy(files, path);
  files.create_directory(copy.path(""));
  const auto link = [&](const ManifestFile& file) {
    if (file.name != AofDirectory::kMissingBaseName)
      files.link(aof.path(file.name), copy.path(file.name));
  };
  if (manifest.base) link(*manifest.base);
  for (const ManifestFile& incr : manifest.incrs) link(incr);
  files.open(copy.manifest_path(), OpenMode::kReplace)->write(0, manifest.format());
}

void link_store(const Store& store, const std::string& path) {
  const Database& database = store.database();
  rocksdb::Checkpoint* created = nullptr;
  database.check(rocksdb::Checkpoint::Create(database.db.get(), &created), "pin");
  const std::unique_ptr<rocksdb::Checkpoint> checkpoint(created);
  // No memtable holds anything to flush.
  database.check(checkpoint->CreateCheckpoint(path + "/" + std::string(Store::kName), UINT64_MAX),
                 "pin");
}

LogPosition sync_log(LogWriter& log, const std::atomic<bool>& cancelled) {
  // A log that has been closed never answers.
  std::future<LogPosition> marked = log.mark(/*rotate=*/false);
  while (marked.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    if (cancelled) throw StorageError("the server is stopping");
  }
  log.sync();
  return marked.get();
}

}  // namespace

// While the manifest stays the same, the store's position is in one of its files, and no full sync
// has replaced the data.
std::uint64_t make_pinned_copy(const Store& store, const AofDirectory& aof, LogWriter& log,
                               const std::string& path, const std::atomic<bool>& cancelled) {
  constexpr int kAttempts = 20;
  for (int attempt = 0; attempt < kAttempts && !cancelled; ++attempt) {
    const Manifest manifest = *aof.manifest();
    const auto unchanged = [&] { return aof.manifest()->format() == manifest.format(); };
    remove_tree(aof.files(), path);
    aof.files().create_directory(path);
    try {
      link_log(aof, manifest, path);
    } catch (const StorageError&) {
      if (unchanged()) throw;
      continue;
    }
    link_store(store, path);
    const LogPosition end = sync_log(log, cancelled);
    if (unchanged()) return end.offset;
  }
  throw StorageError("the log changes its files too often to be pinned: try again");
}

}  // namespace spillway
