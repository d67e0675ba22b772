#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <memory>

#include "engine/import/staging.h"
#include "engine/known_dumps.h"
#include "engine/memory_budget.h"
#include "rdb/snapshot_writer.h"
#include "storage/aof/log_recovery.h"
#include "storage/file/directory_lock.h"
#include "tools/spillway/commands.h"
#include "tools/spillway/import_job.h"
#include "tools/spillway/output.h"
#include "tools/spillway/recovery.h"

namespace spillway::tool {
namespace {

namespace fs = std::filesystem;

struct Options : ImportOptions {
  std::string path;
  std::string target = "redis";
  bool uncompressed = false;
};

// The file that is being written. It is removed, unless it has been renamed by then.
struct DraftFile {
  explicit DraftFile(const std::string& final_path)
      : path(fmt::format("{}.{}.partial", final_path, getpid())) {}
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile() {
    std::error_code ignored;
    fs::remove(path, ignored);
  }

  const std::string path;
};

void check_target(const Options& options) {
  if (!fs::exists(fs::symlink_status(options.path))) return;
  if (!fs::is_regular_file(fs::symlink_status(options.path))) {
    throw StorageError(options.path + " is not a regular file");
  }
  if (!options.replace) throw StorageError(options.path + " exists: --replace overwrites it");
}

// DataDirectory would make a new database of an empty directory.
void check_source(FileSystem& files, const Settings& settings) {
  const std::string& dir = settings.dir;
  if (lock_if_stopped(posix_file_system(), dir,
                      "to export from a running server, send it BGSAVE")) {
    // This completes an import that was interrupted while it moved its files into place.
    lock_data_directory(files, dir);
  }
  if (!Store::exists(files, dir)) throw StorageError(dir + " holds no store of Spillway's");
  const AofDirectory log(files, dir);
  if (author_of_log(log) == LogAuthor::kNobody) throw StorageError(dir + " holds no log");
  if (has_unknown_dump(files, dir, settings.dbfilename)) {
    warn(fmt::format("{}/{} is not Spillway's, and what it holds is not exported", dir,
                     settings.dbfilename));
  }
}

Report run(const Options& options) {
  Progress progress("Exporting");
  const ImportJob job = own_log_job(options, progress);
  check_target(options);
  check_source(job.files, job.settings);
  const DraftFile draft(options.path);
  std::unique_ptr<File> file = job.files.open(draft.path, OpenMode::kReplace);

  DataDirectory directory(job.files, options.dir, MemoryBudget::kCacheBytesMin);
  const StoreState state = recover_store(directory, job);
  const std::atomic<bool> never_cancelled = false;
  const rdb::WriteOptions how = {
      .style = {.target = options.target == "valkey" ? RdbTarget::kValkey : RdbTarget::kRedis,
                .compresses = job.settings.rdb_compression && !options.uncompressed,
                .keeps_active_times = true},
      .report_progress = [&](const rdb::Written& so_far) { progress.update(so_far.bytes, 0); }};
  const rdb::Written written =
      rdb::write_snapshot(std::move(file), directory.store(), Snapshot(directory.store()), state,
                          never_cancelled, how)
          .value();

  const fs::path path = fs::absolute(options.path);
  if (fs::equivalent(path.parent_path(), options.dir)) {
    // The server refuses to start beside a dump that it does not know.
    publish_dump(job.files, draft.path, options.dir, path.filename());
  } else {
    job.files.rename(draft.path, path);
    job.files.sync_directory(path.parent_path());
  }
  return Report()
      .add("file", options.path)
      .add("version", rdb::header_of(written.version))
      .add("keys", written.keys)
      .add("bytes", ByteCount{written.bytes});
}

}  // namespace

Command rdb_export_command() {
  const auto options = std::make_shared<Options>();
  std::vector<Option> declared = options->directory_options();
  declared.front().help = "The data directory of a server that has stopped or crashed";
  declared.insert(
      declared.end(),
      {{.name = "FILE", .help = "The file to write", .target = &options->path, .required = true},
       {.name = "--for",
        .help = "Who is to load it. This matters if hash fields have times to live",
        .target = &options->target,
        .choices = {"redis", "valkey"}},
       {.name = "--uncompressed", .help = "Compress no strings", .target = &options->uncompressed},
       {.name = "--replace", .help = "Overwrite FILE if it exists", .target = &options->replace}});
  return {.name = "export",
          .summary = "Writes a data directory as an RDB, in the oldest version that holds the data",
          .examples = {"spillway rdb export dump.rdb --dir /var/lib/spillway",
                       "spillway rdb export /var/lib/valkey/dump.rdb --dir data --for valkey"},
          .options = std::move(declared),
          .report = [options] { return run(*options); }};
}

}  // namespace spillway::tool
