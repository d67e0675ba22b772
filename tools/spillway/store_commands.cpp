#include "tools/spillway/store_commands.h"

#include <fmt/core.h>

#include <memory>
#include <utility>

#include "engine/check/check_directory.h"
#include "storage/store/inspection.h"
#include "tools/spillway/import_job.h"

namespace spillway::tool {
namespace {

Option directory_option(std::string& dir) {
  return {.name = "--dir",
          .help = "The data directory, whose server is stopped",
          .target = &dir,
          .required = true};
}

Report describe(const std::string& dir) {
  StillDirectory directory(posix_file_system(), dir);
  const StoreState& state = directory.state();
  KeyCounts total;
  Table databases{.columns = {"database", "keys", "expiring"}};
  for (const StoredDatabase& database : state.databases) {
    total = total + database.counts;
    if (database.counts.keys > 0)
      databases.rows.push_back(
          {std::uint64_t{database.index}, database.counts.keys, database.counts.expiring});
  }
  Table families{.columns = {"family", "files", "sorted_runs", "records", "bytes"},
                 .bars = "bytes"};
  for (const StoredFamily& family : list_families(directory.store())) {
    families.rows.push_back({family.name, family.table_paths.size(), family.sorted_runs,
                             family.records, ByteCount{family.bytes}});
  }
  ByteCount base;
  ByteCount incrs;
  for (const AofFile& file : directory.log().files) (file.base ? base : incrs).bytes += file.size;

  Report report;
  report.add("keys", total.keys)
      .add("expiring", total.expiring)
      .add("libraries", state.libraries->size())
      .add("store_bytes", ByteCount{directory.store().usage().total_bytes})
      .add("base_bytes", base)
      .add("incr_bytes", incrs)
      .add("lineage", std::to_string(state.lineage))
      .add("last_commit", state.log_position.commit)
      .add("incr_file", state.log_position.file)
      .add("incr_offset", state.log_position.offset)
      .add_table("families", std::move(families))
      .add_table("databases", std::move(databases));
  return report;
}

Cell way_back(const CheckReport& found) {
  if (found.fault_count == 0) return {};
  if (!found.store_damaged && !found.needed_log_damaged) {
    return "The store holds all that the damaged part of the log does. Start the server, and send "
           "BGREWRITEAOF";
  }
  if (!found.log_damaged && found.has_base)
    return "The log is sound and whole. Run `spillway store rebuild`";
  if (found.store_damaged) return "No whole copy of the data is left here. Run `spillway restore`";
  return "Only the log had these writes. Run `spillway restore`, or give up those from the fault "
         "on with `spillway aof check --fix`";
}

Report check(const std::string& dir) {
  StillDirectory directory(posix_file_system(), dir);
  Progress progress("Checking");
  const CheckReport found = check_directory(
      directory, [&](std::uint64_t done, std::uint64_t total) { progress.update(done, total); });
  Table faults{.columns = {"part", "fault"}};
  for (const CheckReport::Fault& fault : found.faults) {
    faults.rows.push_back({fault.part == CheckReport::Part::kStore ? "store" : "log", fault.text});
  }
  Report report;
  report.add("sound", found.fault_count == 0)
      .add("tables", found.tables)
      .add("keys", found.keys)
      .add("pages", found.pages)
      .add("log_files", found.log_files)
      .add("commands", found.commands)
      .add("unfinished_tail", cell_of(found.torn_tail))
      .add("fault_count", found.fault_count)
      .add("way_back", way_back(found))
      .add_table("faults", std::move(faults));
  if (found.fault_count > 0) report.fail();
  return report;
}

Report rebuild(const ImportOptions& options) {
  if (!StillDirectory(posix_file_system(), options.dir).log().files.front().base) {
    throw StorageError(
        fmt::format("the log in {} has no base file, as with `appendonly no`, so it holds only a "
                    "part of the data",
                    options.dir));
  }
  Progress progress("Rebuilding");
  try {
    return report_of(rebuild_store(own_log_job(options, progress)));
  } catch (const StorageError& error) {
    throw StorageError(fmt::format(
        "{}. If the log is damaged, `spillway store check` says whether the store can do without "
        "it, or `spillway restore` is needed",
        error.what()));
  }
}

}  // namespace

Command store_group() {
  const auto options = std::make_shared<ImportOptions>();
  return {
      .name = "store",
      .summary = "Measures, checks and rebuilds a stopped server's store",
      .subcommands = {
          {.name = "info",
           .summary = "Shows sizes by type, and keys by database",
           .examples = {"spillway store info --dir /var/lib/spillway"},
           .options = {directory_option(options->dir)},
           .report = [options] { return describe(options->dir); }},
          {.name = "check",
           .summary = "Checks every checksum, tree and count, and changes nothing",
           .examples = {"spillway store check --dir /var/lib/spillway"},
           .options = {directory_option(options->dir)},
           .report = [options] { return check(options->dir); }},
          {.name = "rebuild",
           .summary = "Makes a new store from the base and incr files, and sets the old one aside",
           .examples = {"spillway store rebuild --dir /var/lib/spillway"},
           .options = options->directory_options(),
           .report = [options] { return rebuild(*options); }}}};
}

}  // namespace spillway::tool
