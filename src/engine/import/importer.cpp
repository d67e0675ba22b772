#include "engine/import/importer.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <future>

#include "engine/import/intake.h"
#include "engine/import/staging.h"
#include "engine/known_dumps.h"
#include "rdb/snapshot_writer.h"
#include "spillway/fast_random.h"
#include "storage/aof/aof_directory.h"
#include "storage/aof/log_recovery.h"
#include "storage/file/open_writers.h"
#include "storage/file/whole_files.h"

namespace spillway {
namespace {

void count(const StoreState& state, ImportReport& report) {
  for (const StoredDatabase& database : state.databases) report.keys += database.counts.keys;
  report.libraries = state.libraries->size();
}

// A base must hold exactly the store's data, in a form that Redis loads.
bool serves_as_base(const RdbReader& reader, const ImportReport& report) {
  return reader.version() <= rdb::kNewestRedisVersion && reader.offset() == reader.size() &&
         report.expired_keys == 0 && report.skipped.empty();
}

// Redis takes no lock, and would go on writing to a log that has been moved aside.
void refuse_if_held_open(FileSystem& files, const std::string& path) {
  if (is_directory(files, path)) {
    const std::string prefix = path + "/";
    for (const std::string& name : files.list(path)) refuse_if_held_open(files, prefix + name);
  } else if (is_open_for_writing(path)) {
    throw StorageError(path + " is open for writing: stop the server that writes to it");
  }
}

// For a writer whom Linux does not tell of.
void refuse_if_changed(FileSystem& files, const AofLayout& log, const std::string& directory) {
  const AofFile& last = log.files.back();
  if (!last.path.starts_with(directory + "/") || files.size(last.path) == last.size) return;
  throw StorageError(last.path + " changed while it was read: stop the server that writes to it");
}

AofLayout log_after(const LogPosition& position, AofLayout log) {
  std::erase_if(log.files,
                [&](const AofFile& file) { return file.base || file.sequence < position.file; });
  if (log.files.empty()) return log;
  if (log.files.front().sequence != position.file) {
    throw StorageError(fmt::format("the store needs incr file {}, but the log goes on with {}",
                                   position.file, log.files.front().path));
  }
  log.files.front().start = position.offset;
  log.after_commit = position.commit;
  return log;
}

}  // namespace

Importer::Importer(const ImportJob& job)
    : job_(job), files_(job.files), directory_(job.settings.dir) {
  if (!files_.exists(directory_)) {
    files_.create_directory(directory_);
    files_.sync_directory(directory_ + "/..");
  }
  lock_ = lock_data_directory(files_, directory_);
}

ImportReport Importer::from_rdb(const std::string& path) {
  const std::string& dump_name = job_.settings.dbfilename;
  std::error_code missing;
  const std::string own_dump = directory_ + "/" + dump_name;
  const bool is_own_dump = path == own_dump || std::filesystem::equivalent(path, own_dump, missing);
  const std::vector<std::string> displaced = in_the_way(is_own_dump);
  const std::unique_ptr<File> source = files_.open(path, OpenMode::kRead);
  RdbReader reader(*source, path);
  Staging staging(files_, directory_);
  if (is_own_dump) note_dump(files_, path, staging.path(), dump_name);

  ImportReport report;
  {
    // Not a link, since whoever later copied another dump over the source would change the base.
    const AofDirectory aof(files_, staging.path());
    files_.create_directory(aof.path(""));
    std::future<void> copied = std::async(std::launch::async, [&] {
      if (job_.settings.appendonly) copy_file(files_, *source, aof.draft_base_path());
    });
    StoreBuilder builder(job_, staging.path());
    Intake(job_, builder, report).read_dump(reader, path);
    copied.get();
    finish(builder, staging, job_.settings.appendonly && serves_as_base(reader, report), report);
  }
  report.set_aside_in = staging.publish(displaced);
  return report;
}

ImportReport Importer::from_aof(const AofLayout& log) {
  const std::vector<std::string> displaced = in_the_way(/*keeps_dump=*/false);
  Staging staging(files_, directory_);
  ImportReport report;
  {
    StoreBuilder builder(job_, staging.path());
    Intake(job_, builder, report).read_log(log);
    finish(builder, staging, /*has_base=*/false, report);
  }
  refuse_if_changed(files_, log, directory_);
  report.set_aside_in = staging.publish(displaced);
  return report;
}

ImportReport Importer::from_store(absl::FunctionRef<void(const std::string& store_path)> copy_store,
                                  const AofLayout& log) {
  const std::vector<std::string> displaced = in_the_way(/*keeps_dump=*/false);
  Staging staging(files_, directory_);
  copy_store(staging.path() + "/" + std::string(Store::kName));
  ImportReport report;
  {
    StoreBuilder builder(job_, staging.path());
    const LogPosition start = builder.opening_state().log_position;
    if (start.file == 0) throw StorageError("the copy of the store holds no checkpoint");
    Intake(job_, builder, report).read_log(log_after(start, log));
    finish(builder, staging, /*has_base=*/false, report);
  }
  report.set_aside_in = staging.publish(displaced);
  return report;
}

ImportReport Importer::from_own_log() {
  const AofDirectory aof(files_, directory_);
  const std::optional<Lineage> lineage = identify_log(aof);
  if (!lineage) throw StorageError(aof.path("") + " has no manifest");
  const AofLayout log = locate_aof(files_, aof.manifest_path());
  const AofFile& base = log.files.front();
  if (base.size == 0) {
    throw StorageError(fmt::format("{} does not lead up to {}", base.path, log.files[1].path));
  }
  make_tail_durable(files_, log.files.back().path);

  Staging staging(files_, directory_);
  ImportReport report;
  {
    StoreBuilder builder(job_, staging.path());
    const std::optional<LogPosition> end = Intake(job_, builder, report).read_log(log);
    if (!end) throw StorageError(aof.path("") + " holds Redis's writes too: import it instead");
    if (!report.skipped.empty()) throw StorageError("a rebuilt store must hold all of its log");
    count(builder.finish(*lineage, *end), report);
  }
  const std::string store(Store::kName);
  report.set_aside_in = staging.publish(
      files_.exists(directory_ + "/" + store) ? std::vector{store} : std::vector<std::string>{});
  return report;
}

std::vector<std::string> Importer::in_the_way(bool keeps_dump) const {
  const Settings& settings = job_.settings;
  std::vector<std::string> names;
  for (const std::string& name :
       {settings.appenddirname, settings.appendfilename, std::string(AofDirectory::kName),
        std::string(Store::kName), settings.dbfilename}) {
    if (keeps_dump && name == settings.dbfilename) continue;
    if (!files_.exists(directory_ + "/" + name) || std::ranges::count(names, name) > 0) continue;
    if (!job_.replace) {
      throw StorageError(
          fmt::format("{} is not empty: it holds {}, which may be data", directory_, name));
    }
    if (name != Store::kName) refuse_if_held_open(files_, directory_ + "/" + name);
    names.push_back(name);
  }
  return names;
}

void Importer::finish(StoreBuilder& builder, const Staging& staging, bool has_base,
                      ImportReport& report) const {
  const Lineage lineage = random_seed();
  const StoreState state = builder.finish(lineage, {.file = AofDirectory::kFirstAfterImport});
  count(state, report);

  AofDirectory aof(files_, staging.path());
  files_.create_directory(aof.path(""));
  if (!has_base) files_.remove(aof.draft_base_path());
  if (!has_base && job_.settings.appendonly && !job_.defer_base) {
    const std::atomic<bool> never_cancelled = false;
    rdb::write_snapshot(files_.open(aof.draft_base_path(), OpenMode::kReplace), builder.store(),
                        Snapshot(builder.store()), state, never_cancelled);
  }
  aof.create_after_import(lineage, job_.clock.now());
}

ImportReport import_rdb(const ImportJob& job, const std::string& path) {
  return Importer(job).from_rdb(path);
}

ImportReport import_aof(const ImportJob& job, const AofLayout& log) {
  return Importer(job).from_aof(log);
}

ImportReport import_store(const ImportJob& job,
                          absl::FunctionRef<void(const std::string& store_path)> copy_store,
                          const AofLayout& log) {
  return Importer(job).from_store(copy_store, log);
}

ImportReport rebuild_store(const ImportJob& job) { return Importer(job).from_own_log(); }

}  // namespace spillway
