#include <absl/time/time.h>
#include <fmt/format.h>

#include <memory>
#include <stdexcept>

#include "spillway/text.h"
#include "storage/backup/restore_plan.h"
#include "storage/backup/vault.h"
#include "storage/file/whole_files.h"
#include "tools/spillway/backup_commands.h"
#include "tools/spillway/import_job.h"
#include "tools/spillway/output.h"

namespace spillway::tool {
namespace {

struct RestoreOptions {
  std::string vault;
  ImportOptions import;
  std::optional<std::string> until;
  std::optional<std::uint64_t> id;
};

// A time without a zone is local.
UnixMillis parse_time(std::string text) {
  constexpr std::size_t kDateBytes = 10;
  const std::string given = text;
  if (text.size() > kDateBytes && text[kDateBytes] == ' ') text[kDateBytes] = 'T';
  absl::Time time;
  for (const char* format : {"%Y-%m-%d%ET%H:%M:%E*S%Ez", "%Y-%m-%d%ET%H:%M:%E*S",
                             "%Y-%m-%d%ET%H:%M%Ez", "%Y-%m-%d%ET%H:%M"}) {
    if (absl::ParseTime(format, text, absl::LocalTimeZone(), &time, nullptr))
      return from_unix_ms(absl::ToUnixMillis(time));
  }
  absl::Duration seconds;
  if (text.find_first_not_of("0123456789.") == std::string::npos &&
      absl::ParseDuration(text + "s", &seconds)) {
    return from_unix_ms(absl::ToInt64Milliseconds(seconds));
  }
  throw std::runtime_error(fmt::format(
      "--until {} is neither Unix seconds nor a time such as 2030-01-31T23:59:00Z", quote(given)));
}

[[noreturn]] void refuse_time(const std::string& what, UnixMillis time,
                              const std::vector<TimeRange>& ranges) {
  std::vector<std::string> texts;
  texts.reserve(ranges.size());
  for (const TimeRange& range : ranges)
    texts.push_back(format_time(range.from) + " to " + format_time(range.to));
  throw StorageError(fmt::format("{} does not cover {}. It covers {}", what, format_time(time),
                                 fmt::join(texts, ", and ")));
}

const BackupRecord& choose_backup(const Vault& vault, std::optional<std::uint64_t> id,
                                  std::optional<UnixMillis> until) {
  if (id || !until || vault.backups().empty()) {
    const BackupRecord& backup = vault.backup(id.value_or(vault.last_id()));
    const TimeRange range = covered_range(vault.backups(), backup);
    if (until && (*until < range.from || *until > range.to))
      refuse_time(fmt::format("backup {}", backup.id), *until, {range});
    return backup;
  }
  for (const auto& [unreadable, fault] : vault.unreadable()) warn(fault);
  const std::vector<const BackupRecord*> histories = histories_at(vault.backups(), *until);
  if (histories.empty()) refuse_time(vault.path(), *until, covered_ranges(vault.backups()));
  if (histories.size() > 1) {
    throw StorageError(fmt::format(
        "backups {} and {} both cover {}, but are of different histories: choose with --backup",
        histories[0]->id, histories[1]->id, format_time(*until)));
  }
  return *histories.front();
}

// The log is checked and cut first, since an import would take damage at its end for a torn tail.
ImportReport restore_from(const ImportJob& job, const Vault& vault, const BackupRecord& backup,
                          const StartingPoint& start, std::optional<UnixMillis> until) {
  const LogShelf& logs = vault.logs();
  if (start.store != nullptr) {
    return import_store(
        job, [&](const std::string& path) { vault.stores().restore(*start.store, path); },
        logs.verify_commits(backup, start.store->store.position, until));
  }
  logs.verify_base(backup, [](std::uint64_t) {});
  AofLayout log = logs.verify_commits(backup, {}, until);
  log.files.insert(log.files.begin(), {.path = logs.base_path(backup),
                                       .size = backup.base->bytes,
                                       .base = true,
                                       .sequence = backup.incrs.front().sequence});
  return import_aof(job, log);
}

ImportReport restore_somehow(const ImportJob& job, const Vault& vault, const BackupRecord& backup,
                             std::optional<UnixMillis> until) {
  const std::vector<StartingPoint> starts = starting_points(vault.backups(), backup, until);
  for (std::size_t index = 0; index + 1 < starts.size(); ++index) {
    try {
      return restore_from(job, vault, backup, starts[index], until);
    } catch (const VaultDamage& damage) {
      warn(fmt::format("{}. Trying an earlier copy of the data", damage.what()));
    }
  }
  return restore_from(job, vault, backup, starts.back(), until);
}

Report restore(const RestoreOptions& options) {
  FileSystem& files = posix_file_system();
  const std::optional<UnixMillis> until =
      options.until ? std::optional(parse_time(*options.until)) : std::nullopt;
  const Vault vault(files, options.vault, Vault::Access::kRead);
  const BackupRecord& backup = choose_backup(vault, options.id, until);
  const std::string& dir = options.import.dir;
  const bool existed = files.exists(dir);
  Progress progress("Restoring");
  ImportReport restored;
  try {
    restored = restore_somehow(own_log_job(options.import, progress), vault, backup, until);
  } catch (const StorageError&) {
    // A server would start there, without any data.
    if (!existed && files.exists(dir) &&
        files.list(dir) == std::vector<std::string>{"spillway.lock"})
      remove_tree(files, dir);
    throw;
  }
  Report report;
  report.add("backup", backup.id)
      .add("as_of", until.value_or(backup.time))
      .add("keys", restored.keys)
      .add("libraries", restored.libraries)
      .add("commands", restored.commands)
      .add("set_aside_in", restored.set_aside_in.empty() ? Cell() : Cell(restored.set_aside_in));
  return report;
}

}  // namespace

Command restore_command() {
  const auto options = std::make_shared<RestoreOptions>();
  std::vector<Option> all = options->import.directory_options();
  all.insert(all.begin(),
             {.name = "--from", .help = "The vault", .target = &options->vault, .required = true});
  all.push_back({.name = "--until",
                 .help = "The moment to return to, in Unix seconds or ISO 8601",
                 .target = &options->until});
  all.push_back({.name = "--backup",
                 .help = "The backup to take, if not the newest",
                 .target = &options->id});
  all.push_back(options->import.replace_option());
  return {.name = "restore",
          .summary = "Builds a data directory from a vault of backups",
          .examples =
              {"spillway restore --from /mnt/vault --dir /var/lib/spillway",
               "spillway restore --from /mnt/vault --dir recovered --until 2030-01-31T23:59:00Z"},
          .options = std::move(all),
          .report = [options] { return restore(*options); }};
}

}  // namespace spillway::tool
