#include "tools/spillway/import_job.h"

#include <stdexcept>
#include <utility>

#include "config/load_settings.h"
#include "spillway/byte_buffer.h"

namespace spillway::tool {

std::vector<Option> ImportOptions::directory_options() {
  return {
      {.name = "--dir", .help = "The data directory to build", .target = &dir, .required = true},
      {.name = "--memory", .help = "Memory to stay within", .target = &memory},
      {.name = "--config",
       .help = "The server's config file, for its databases and its limits of encodings",
       .target = &config_file},
      {.name = "--databases",
       .help = "How many databases the server has, if not 16",
       .target = &databases},
  };
}

Option ImportOptions::replace_option() {
  return {.name = "--replace",
          .help = "Move the data that the directory holds to a new folder, in place of refusing",
          .target = &replace};
}

Option ImportOptions::skip_unsupported_option() {
  return {.name = "--skip-unsupported",
          .help = "Leave out the values and commands that Spillway lacks, in place of stopping",
          .target = &skip_unsupported};
}

ImportJob ImportOptions::job(Progress& progress) const {
  static const Clock clock;
  if (memory.bytes < 96 * kMiB) throw std::invalid_argument("--memory must be 96mb or more");
  std::vector<std::string> arguments;
  if (!config_file.empty()) arguments.push_back(config_file);
  if (databases) arguments.insert(arguments.end(), {"--databases", std::to_string(*databases)});
  const std::uint64_t budget_bytes = import_budget_within(memory.bytes);
  arguments.insert(arguments.end(), {"--maxmemory", std::to_string(budget_bytes)});
  Settings settings = load_settings(arguments);
  settings.dir = dir;
  return {.files = posix_file_system(),
          .clock = clock,
          .settings = std::move(settings),
          .replace = replace,
          .skip_unsupported = skip_unsupported,
          .progress = [&progress](const ImportProgress& so_far) {
            progress.update(so_far.bytes_read, so_far.bytes_total);
          }};
}

ImportJob own_log_job(ImportOptions options, Progress& progress) {
  constexpr std::uint64_t kDatabasesMax = 65536;
  if (!options.databases && options.config_file.empty()) options.databases = kDatabasesMax;
  return options.job(progress);
}

Report report_of(const ImportReport& imported) {
  Table skipped{.columns = {"name", "count"}};
  for (const auto& [name, count] : imported.skipped) skipped.rows.push_back({name, count});
  Report report;
  report.add("keys", imported.keys)
      .add("libraries", imported.libraries)
      .add("expired_keys", imported.expired_keys)
      .add("commands", imported.commands)
      .add("failed_commands", imported.failed_commands)
      .add("last_time", cell_of(imported.last_time))
      .add("left_out_tail", imported.torn ? Cell(imported.torn->describe()) : Cell())
      .add("set_aside_in", imported.set_aside_in.empty() ? Cell() : Cell(imported.set_aside_in))
      .add_table("skipped", std::move(skipped));
  return report;
}

}  // namespace spillway::tool
