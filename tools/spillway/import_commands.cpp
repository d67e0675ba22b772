#include <memory>

#include "tools/spillway/commands.h"
#include "tools/spillway/import_job.h"
#include "tools/spillway/rdb_file.h"

namespace spillway::tool {
namespace {

struct Options : ImportOptions {
  std::vector<Option> after(Option source) {
    std::vector<Option> options = directory_options();
    options.insert(options.begin(), std::move(source));
    options.insert(options.end(), {replace_option(), skip_unsupported_option()});
    return options;
  }

  std::string path;
};

Report import_dump(const Options& options) {
  require_file(options.path);
  Progress progress("Importing");
  return report_of(import_rdb(options.job(progress), options.path));
}

Report import_log(const Options& options) {
  Progress progress("Importing");
  const ImportJob job = options.job(progress);
  return report_of(import_aof(job, locate_aof(job.files, options.path)));
}

}  // namespace

Command rdb_import_command() {
  const auto options = std::make_shared<Options>();
  return {.name = "import",
          .summary = "Builds a data directory from an RDB file of Redis, Valkey or Spillway",
          .examples = {"spillway rdb import dump.rdb --dir /var/lib/spillway",
                       "spillway rdb import dump.rdb --dir data --replace --skip-unsupported"},
          .options = options->after(rdb_file_option(options->path)),
          .report = [options] { return import_dump(*options); }};
}

Command aof_import_command() {
  const auto options = std::make_shared<Options>();
  return {.name = "import",
          .summary = "Builds a data directory from a log of Redis, Valkey or Spillway",
          .examples = {"spillway aof import /var/lib/redis --dir /var/lib/spillway",
                       "spillway aof import appendonly.aof --dir data --memory 4gb"},
          .options = options->after(aof_path_option(options->path)),
          .report = [options] { return import_log(*options); }};
}

}  // namespace spillway::tool
