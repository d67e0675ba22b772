#include "engine/import/survey.h"

#include <fmt/core.h>

#include <optional>

#include "engine/known_dumps.h"
#include "spillway/error.h"
#include "storage/aof/aof_directory.h"
#include "storage/aof/log_recovery.h"
#include "storage/file/whole_files.h"
#include "storage/store/store.h"

namespace spillway {
namespace {

using Kind = NeededImport::Kind;

class Survey {
 public:
  Survey(FileSystem& files, const Settings& settings)
      : files_(files), settings_(settings), aof_(files, settings.dir) {}

  NeededImport choose() const {
    const LogAuthor author = author_of_log(aof_);
    const bool has_store = Store::exists(files_, settings_.dir);
    const bool began_ours = author == LogAuthor::kSpillway || author == LogAuthor::kBoth;
    if (began_ours) return choose_in_ours(author, has_store);
    return has_store ? NeededImport() : choose_in_redis();
  }

 private:
  NeededImport choose_in_ours(LogAuthor author, bool has_store) const {
    for (const std::string& log : {redis_manifest_, single_file_}) {
      if (log != aof_.manifest_path() && files_.exists(log)) refuse_beside_ours(log);
    }
    if (author == LogAuthor::kBoth) {
      // Redis loaded the whole log before it added to it.
      if (dump_is_unknown() && !says_appendonly()) refuse_both(aof_.manifest_path());
      return {Kind::kAof, aof_.manifest_path()};
    }
    if (dump_is_unknown()) refuse_beside_ours(dump_);
    const std::optional<ManifestFile> base = aof_.manifest()->base;
    const bool rebuilds =
        !has_store && !aof_.holds_whole_history() && base && files_.exists(aof_.path(base->name));
    return rebuilds ? NeededImport{Kind::kOwnLog, aof_.manifest_path()} : NeededImport();
  }

  NeededImport choose_in_redis() const {
    const std::optional<std::string> log = redis_log();
    if (!log) {
      const bool loads_dump = files_.exists(dump_) && !aof_.has_files_with_data();
      return loads_dump ? NeededImport{Kind::kRdb, dump_} : NeededImport();
    }
    if (!dump_is_unknown() || says_appendonly()) return {Kind::kAof, *log};
    if (settings_.appendonly) refuse_both(*log);
    return {Kind::kRdb, dump_};
  }

  // Redis takes up a single file by first writing a manifest that lists it, and then moving it.
  std::optional<std::string> redis_log() const {
    const bool single = files_.exists(single_file_);
    const std::optional<std::string> text = read_small_file(files_, redis_manifest_);
    if (!text) return single ? std::optional(single_file_) : std::nullopt;
    const bool unmoved = single && Manifest::parse(*text, redis_manifest_).incrs.empty() &&
                         !files_.exists(redis_folder_ + "/" + settings_.appendfilename);
    return unmoved ? single_file_ : redis_manifest_;
  }

  bool dump_is_unknown() const {
    return has_unknown_dump(files_, settings_.dir, settings_.dbfilename);
  }
  // Redis's default is no, so ours says nothing of what Redis did.
  bool says_appendonly() const { return settings_.appendonly && settings_.appendonly_given; }

  [[noreturn]] void refuse_both(const std::string& log) const {
    throw StorageError(fmt::format(
        "Redis wrote both {} and {}, and either may be the newer. If it last ran with `appendonly "
        "yes`, start with `--appendonly yes` to import the log. If not, move all but the dump out "
        "of the directory",
        log, dump_));
  }

  [[noreturn]] void refuse_beside_ours(const std::string& path) const {
    throw StorageError(fmt::format(
        "Spillway neither wrote nor imported {}, so it may hold writes that Redis took. To go on "
        "without them, move it out of the directory. To import it in place of Spillway's data, "
        "move "
        "`{}` and `{}` out instead",
        path, Store::kName, AofDirectory::kName));
  }

  FileSystem& files_;
  const Settings& settings_;
  const AofDirectory aof_;
  const std::string dump_ = settings_.dir + "/" + settings_.dbfilename;
  const std::string single_file_ = settings_.dir + "/" + settings_.appendfilename;
  const std::string redis_folder_ = settings_.dir + "/" + settings_.appenddirname;
  const std::string redis_manifest_ = redis_folder_ + "/" + settings_.appendfilename + ".manifest";
};

}  // namespace

NeededImport survey_directory(FileSystem& files, const Settings& settings) {
  return Survey(files, settings).choose();
}

}  // namespace spillway
