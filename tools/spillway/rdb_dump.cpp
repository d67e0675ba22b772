#include <unistd.h>

#include <memory>
#include <stdexcept>

#include "tools/spillway/commands.h"
#include "tools/spillway/dumper.h"

namespace spillway::tool {
namespace {

struct Options {
  std::string path;
  KeyFilter filter;
  std::string format = "json";
};

void run(const Options& options) {
  Progress progress("Reading", /*streams=*/true);
  RdbFile file(options.path, progress);
  Output out;
  std::unique_ptr<Dumper> dumper;
  if (options.format == "resp") {
    refuse_resp_on_terminal();
    // A server at the other end of the pipe must get nothing from a damaged file.
    RdbFile(options.path, progress).skip_to_end();
    dumper = make_resp_dumper(out, options.path);
  } else {
    dumper = options.format == "csv" ? make_csv_dumper(out) : make_json_dumper(out);
  }
  dump_rdb(file, options.filter, *dumper);
  out.flush();
}

}  // namespace

void dump_rdb(RdbFile& file, const KeyFilter& filter, Dumper& dumper) {
  bool warned = false;
  while (const RdbRecord* record = file.next()) {
    if (filter.takes(*record)) {
      rdb::ValueVisitor& value = dumper.begin_key(*record);
      is_opaque(*record) ? file.read_payload(*record, value) : file.reader().read_value(value);
      dumper.end_key();
    } else if (record->kind == RdbRecord::Kind::kLibrary && filter.takes_all()) {
      dumper.library(record->text);
    } else if (record->kind == RdbRecord::Kind::kModuleData && !warned) {
      warn(fmt::format("what modules keep outside their keys is left out ({}, at offset {})",
                       record->type_name, record->offset));
      warned = true;
    }
  }
}

void refuse_resp_on_terminal() {
  if (isatty(STDOUT_FILENO) == 1) {
    throw std::runtime_error("RESP is binary: send it to a file, or to `redis-cli --pipe`");
  }
}

Command rdb_dump_command() {
  const auto options = std::make_shared<Options>();
  return {.name = "dump",
          .summary = "Writes the contents as JSON Lines, CSV or commands",
          .examples = {"spillway rdb dump dump.rdb --pattern 'user:*' | jq .value",
                       "spillway rdb dump dump.rdb --format csv --type hash > hashes.csv",
                       "spillway rdb dump dump.rdb --format resp --db 2 | redis-cli --pipe"},
          .options = options->filter.options_after({rdb_file_option(options->path),
                                                    {.name = "--format",
                                                     .help = "What to write",
                                                     .target = &options->format,
                                                     .choices = {"json", "csv", "resp"}}}),
          .write = [options] { run(*options); }};
}

}  // namespace spillway::tool
