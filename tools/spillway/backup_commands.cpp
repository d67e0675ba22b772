#include "tools/spillway/backup_commands.h"

#include <fmt/core.h>

#include <memory>
#include <stdexcept>
#include <utility>

#include "storage/backup/create_backup.h"
#include "storage/backup/restore_plan.h"
#include "tools/spillway/backup_server.h"
#include "tools/spillway/progress.h"

namespace spillway::tool {
namespace {

struct BackupOptions {
  std::string vault;
  std::string dir;
  ServerOptions server;
  bool no_history = false;
  std::optional<std::uint64_t> id;
  std::uint64_t keep = 0;
};

OnBytes counting(Progress& progress) {
  return [&progress, done = std::uint64_t{0}](std::uint64_t bytes) mutable {
    progress.update(done += bytes, 0);
  };
}

Report create(const BackupOptions& options) {
  FileSystem& files = posix_file_system();
  if (options.dir.empty() && !options.server.names_server()) {
    throw std::runtime_error(
        "give --dir for a stopped server, or --port or --socket for a running one");
  }
  Progress progress("Backing up");
  BackupOrder order{
      .time = Clock().now(), .history = !options.no_history, .on_bytes = counting(progress)};
  std::optional<PinnedServer> server;
  std::string path = options.dir;
  if (options.server.names_server()) {
    server.emplace(options.server);
    order.log_end = server->log_end;
    path = (options.dir.empty() ? server->directory : options.dir) + "/" + server->folder;
    if (!files.exists(path)) {
      throw StorageError(
          fmt::format("the server's files are not at {}: run this on its machine, and give --dir "
                      "if its directory has another path here",
                      path));
    }
  }
  StillDirectory source(files, path);
  Vault vault(files, options.vault, Vault::Access::kCreate);
  const BackupRecord record = create_backup(source, vault, order);
  Report report;
  report.add("backup", record.id)
      .add("from", covered_range(vault.backups(), record).from)
      .add("to", record.time)
      .add("bytes", ByteCount{record.total_bytes()})
      .add("copied_bytes", ByteCount{record.copied_bytes});
  return report;
}

Table unreadable_records(const Vault& vault) {
  Table faults{.columns = {"backup", "fault"}};
  for (const auto& [id, fault] : vault.unreadable()) faults.rows.push_back({id, fault});
  return faults;
}

Report list(const BackupOptions& options) {
  const Vault vault(posix_file_system(), options.vault, Vault::Access::kRead);
  Table backups{
      .columns = {"backup", "from", "to", "stored_keys", "bytes", "copied_bytes", "lineage"}};
  for (const BackupRecord& record : vault.backups()) {
    backups.rows.push_back({record.id, covered_range(vault.backups(), record).from, record.time,
                            record.store.keys, ByteCount{record.total_bytes()},
                            ByteCount{record.copied_bytes}, std::to_string(record.lineage)});
  }
  Table covered{.columns = {"from", "to"}};
  for (const TimeRange& range : covered_ranges(vault.backups()))
    covered.rows.push_back({range.from, range.to});
  Report report;
  report.add("count", vault.backups().size())
      .add_table("backups", std::move(backups))
      .add_table("covered", std::move(covered))
      .add_table("faults", unreadable_records(vault));
  if (!vault.unreadable().empty()) report.fail();
  return report;
}

Report verify(const BackupOptions& options) {
  const Vault vault(posix_file_system(), options.vault, Vault::Access::kRead);
  // Which also refuses a vault without any.
  const std::vector<BackupRecord> chosen = options.id || vault.last_id() == 0
                                               ? std::vector{vault.backup(options.id.value_or(0))}
                                               : vault.backups();
  Progress progress("Verifying");
  const OnBytes on_bytes = counting(progress);
  Table faults = options.id ? Table{.columns = {"backup", "fault"}} : unreadable_records(vault);
  Verdicts verdicts;
  std::uint64_t sound_backups = 0;
  for (const BackupRecord& record : chosen) {
    const std::vector<Vault::Fault> found = vault.verify(record, verdicts, on_bytes);
    for (const Vault::Fault& fault : found) faults.rows.push_back({fault.backup, fault.text});
    sound_backups += found.empty() ? 1 : 0;
  }
  const bool sound = faults.rows.empty();
  Report report;
  report.add("sound", sound)
      .add("sound_backups", sound_backups)
      .add("way_back", sound ? Cell()
                             : Cell("Later backups may share a damaged file. Move it out of the "
                                    "vault, and take a new backup"))
      .add_table("faults", std::move(faults));
  if (!sound) report.fail();
  return report;
}

Report prune(const BackupOptions& options) {
  Vault vault(posix_file_system(), options.vault, Vault::Access::kChange);
  Progress progress("Verifying the newest backup");
  Table deleted{.columns = {"backup"}};
  for (const std::uint64_t id : vault.prune(options.keep, counting(progress)))
    deleted.rows.push_back({id});
  Report report;
  report.add("kept", vault.backups().size()).add_table("deleted", std::move(deleted));
  return report;
}

std::vector<Option> create_options(BackupOptions& options) {
  std::vector<Option> all = {{.name = "--dir",
                              .help = "The data directory. A running server tells its own",
                              .target = &options.dir},
                             {.name = "--to",
                              .help = "The vault, which is made if it is missing",
                              .target = &options.vault,
                              .required = true},
                             {.name = "--no-history",
                              .help = "Leave out the base file, and the log that only it leads to",
                              .target = &options.no_history}};
  for (Option& option : options.server.options()) all.push_back(std::move(option));
  return all;
}

}  // namespace

Command backup_group() {
  const auto options = std::make_shared<BackupOptions>();
  const Option vault{.name = "VAULT",
                     .help = "The folder of backups",
                     .target = &options->vault,
                     .required = true};
  return {.name = "backup",
          .summary = "Takes incremental backups, and looks after them",
          .subcommands = {
              {.name = "create",
               .summary = "Backs up a stopped, crashed or running server",
               .examples = {"spillway backup create --dir /var/lib/spillway --to /mnt/vault",
                            "spillway backup create --port 6379 --to /mnt/vault"},
               .options = create_options(*options),
               .report = [options] { return create(*options); }},
              {.name = "list",
               .summary = "Shows the backups, and the times that they cover",
               .examples = {"spillway backup list /mnt/vault"},
               .options = {vault},
               .report = [options] { return list(*options); }},
              {.name = "verify",
               .summary = "Checks every byte that the backups need",
               .examples = {"spillway backup verify /mnt/vault"},
               .options = {vault,
                           {.name = "--backup", .help = "Only this one", .target = &options->id}},
               .report = [options] { return verify(*options); }},
              {.name = "prune",
               .summary = "Deletes old backups, and the files that only they need",
               .examples = {"spillway backup prune /mnt/vault --keep 7"},
               .options = {vault,
                           {.name = "--keep",
                            .help = "How many of the newest stay",
                            .target = &options->keep,
                            .required = true}},
               .report = [options] { return prune(*options); }}}};
}

}  // namespace spillway::tool
