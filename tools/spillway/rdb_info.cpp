#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <stdexcept>
#include <utility>

#include "tools/spillway/commands.h"
#include "tools/spillway/key_filter.h"
#include "tools/spillway/rdb_file.h"
#include "tools/spillway/tally.h"

namespace spillway::tool {
namespace {

using namespace std::chrono_literals;
using Kind = RdbRecord::Kind;

struct Options {
  std::string path;
  KeyFilter filter;
  std::string separator = ":";
  std::uint64_t depth = 1;
  std::uint64_t prefixes = 20;
};

struct Band {
  const char* name;
  std::chrono::milliseconds below;
};
// The last two take what the others do not.
constexpr std::array<Band, 8> kBands = {{{"expired", 0ms},
                                         {"under 1 minute", 1min},
                                         {"under 1 hour", 1h},
                                         {"under 1 day", 24h},
                                         {"under 7 days", 7 * 24h},
                                         {"under 30 days", 30 * 24h},
                                         {"30 days or more", {}},
                                         {"none", {}}}};

struct Sum {
  void add(const RdbRecord& key, std::uint64_t key_bytes) {
    ++keys;
    expiring_keys += key.expiry ? 1 : 0;
    bytes += key_bytes;
  }

  std::uint64_t keys = 0;
  std::uint64_t expiring_keys = 0;
  std::uint64_t bytes = 0;
};

class Census {
 public:
  Census(const Options& options, UnixMillis as_of) : options_(options), as_of_(as_of) {}

  void add(const RdbRecord& key, std::uint64_t bytes) {
    total_.add(key, bytes);
    by_database_[key.database].add(key, bytes);
    by_band_[band_of(key.expiry)].add(key, bytes);
    by_type_.add(key.type_name, bytes);
    by_prefix_.add(prefix_of(key.name), bytes);
  }

  void add_to(Report& report) const {
    Table databases{.columns = {"db", "keys", "expiring_keys", "bytes"}, .bars = "bytes"};
    for (const auto& [database, sum] : by_database_) {
      databases.rows.push_back({database, sum.keys, sum.expiring_keys, ByteCount{sum.bytes}});
    }
    Table bands{.columns = {"ttl", "keys", "bytes"}, .bars = "bytes"};
    for (std::size_t band = 0; band < kBands.size(); ++band) {
      const Sum& sum = by_band_[band];
      if (sum.keys == 0) continue;
      bands.rows.push_back({std::string(kBands[band].name), sum.keys, ByteCount{sum.bytes}});
    }
    report.add("keys", total_.keys)
        .add("expiring_keys", total_.expiring_keys)
        .add("prefixes_exact", by_prefix_.exact())
        .add_table("by_database", std::move(databases))
        .add_table("by_type", by_type_.table("type", "keys"))
        .add_table("by_prefix", by_prefix_.table("prefix", "keys", options_.prefixes))
        .add_table("by_ttl", std::move(bands));
  }

 private:
  std::size_t band_of(Expiry expiry) const {
    if (!expiry) return kBands.size() - 1;
    if (*expiry < as_of_) return 0;
    std::size_t band = 1;
    while (band < kBands.size() - 2 && *expiry - as_of_ >= kBands[band].below) ++band;
    return band;
  }

  // With its last separator.
  std::string_view prefix_of(std::string_view name) const {
    std::size_t end = 0;
    for (std::uint64_t level = 0; level < options_.depth; ++level) {
      const std::size_t found = name.find(options_.separator, end);
      if (found == std::string_view::npos) break;
      end = found + options_.separator.size();
    }
    return end == 0 ? "(none)" : name.substr(0, end);
  }

  const Options& options_;
  const UnixMillis as_of_;
  Sum total_;
  std::map<std::uint64_t, Sum> by_database_;
  std::array<Sum, kBands.size()> by_band_;
  Tally by_type_;
  Tally by_prefix_;
};

Report run(const Options& options) {
  if (options.separator.empty()) throw std::invalid_argument("--separator must not be empty");
  const std::optional<UnixMillis> written = time_of_writing(options.path);
  Census census(options, written.value_or(Clock().now()));
  Progress progress("Reading");
  RdbFile file(options.path, progress);
  Cell writer;
  std::uint64_t libraries = 0;
  while (const RdbRecord* record = file.next()) {
    if (options.filter.takes(*record)) {
      file.reader().skip_value();
      census.add(*record, file.reader().offset() - record->offset);
    } else if (record->kind == Kind::kLibrary) {
      ++libraries;
    } else if (record->kind == Kind::kAux && record->name.ends_with("-ver")) {
      writer = std::string(record->name.substr(0, record->name.size() - 4)) + ' ' +
               std::string(record->text);
    }
  }
  Report report;
  report.add("file", options.path)
      .add("version", rdb::header_of(file.reader().version()))
      .add("written_by", writer)
      .add("written_at", cell_of(written))
      .add("bytes", ByteCount{file.reader().size()})
      .add("libraries", libraries);
  census.add_to(report);
  return report;
}

}  // namespace

Command rdb_info_command() {
  const auto options = std::make_shared<Options>();
  return {.name = "info",
          .summary = "Counts keys and bytes by database, type, prefix and time to live",
          .examples = {"spillway rdb info dump.rdb",
                       "spillway rdb info dump.rdb --pattern 'cache:*' --depth 2"},
          .options = options->filter.options_after(
              {rdb_file_option(options->path),
               {.name = "--separator", .help = "What ends a prefix", .target = &options->separator},
               {.name = "--depth", .help = "Separators in a prefix", .target = &options->depth},
               {.name = "--prefixes", .help = "Prefixes to list", .target = &options->prefixes}}),
          .report = [options] { return run(*options); }};
}

}  // namespace spillway::tool
