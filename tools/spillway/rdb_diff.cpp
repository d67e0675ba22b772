#include <algorithm>
#include <array>
#include <iterator>
#include <limits>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include "scripting/shebang.h"
#include "spillway/hash.h"
#include "tools/spillway/commands.h"
#include "tools/spillway/key_filter.h"
#include "tools/spillway/rdb_file.h"
#include "tools/spillway/sorted_records.h"
#include "tools/spillway/value_digest.h"

namespace spillway::tool {
namespace {

using Kind = RdbRecord::Kind;

struct Options {
  std::array<std::string, 2> paths;
  KeyFilter filter;
  std::uint64_t count = 100;
  bool ignore_ttl = false;
};

// What is kept of a key or a library. Its name is read again if it is to be listed.
struct Fingerprint {
  bool operator<(const Fingerprint& other) const {
    return std::tie(name_high, name_low) < std::tie(other.name_high, other.name_low);
  }

  std::uint64_t name_high = 0;
  std::uint64_t name_low = 0;
  std::uint64_t type = 0;
  std::uint64_t value = 0;
  UnixMillis expiry;
  std::uint64_t offset = 0;
};

Fingerprint fingerprint_of(const RdbRecord& record, std::uint64_t scope, std::string_view name,
                           std::uint64_t value) {
  const XXH128_hash_t hash = XXH3_128bits(name.data(), name.size());
  return {.name_high = hash.high64,
          .name_low = hash.low64 ^ scope,
          .type = hash_bytes(record.type_name, 0),
          .value = value,
          .expiry = record.expiry.value_or(UnixMillis::max()),
          .offset = record.offset};
}

std::string library_name(const RdbReader& reader, const RdbRecord& library) {
  try {
    return read_library_header(library.text).name;
  } catch (const CommandError& error) {
    reader.fail_at(library.offset, error.what());
  }
}

SortedRecords<Fingerprint> read_fingerprints(const std::string& path, const KeyFilter& filter,
                                             UnixMillis as_of, Progress& progress) {
  constexpr std::uint64_t kLibraryScope = std::numeric_limits<std::uint64_t>::max();
  SortedRecords<Fingerprint> prints;
  RdbFile file(path, progress);
  while (const RdbRecord* record = file.next()) {
    if (record->kind == Kind::kLibrary && filter.takes_all()) {
      prints.add(fingerprint_of(*record, kLibraryScope, library_name(file.reader(), *record),
                                hash_bytes(record->text, 0)));
    }
    if (!filter.takes(*record) || (record->expiry && *record->expiry < as_of)) continue;
    if (const std::optional<std::uint64_t> value = digest_value(file, *record, as_of)) {
      prints.add(fingerprint_of(*record, record->database, record->name, *value));
    }
  }
  prints.sort();
  return prints;
}

class Comparison {
 public:
  explicit Comparison(const Options& options) : options_(options) {}

  void compare(SortedRecords<Fingerprint>& first, SortedRecords<Fingerprint>& second) {
    for (std::uint64_t a = 0, b = 0; a < first.size() || b < second.size();) {
      if (b == second.size() || (a < first.size() && first.at(a) < second.at(b))) {
        note(only_in_first_, 0, first.at(a++), "only in first");
      } else if (a == first.size() || second.at(b) < first.at(a)) {
        note(only_in_second_, 1, second.at(b++), "only in second");
      } else {
        compare_pair(first.at(a++), second.at(b++));
      }
    }
  }

  Report report(Progress& progress) const {
    const bool same = only_in_first_ + only_in_second_ + changed_ == 0;
    Table table{.columns = {"difference", "db", "type", "key"}};
    for (const std::size_t side : {0U, 1U}) add_rows(side, table, progress);
    Report report;
    report.add("same", same)
        .add("equal", equal_)
        .add("changed", changed_)
        .add("only_in_first", only_in_first_)
        .add("only_in_second", only_in_second_)
        .add_table("differences", std::move(table));
    if (!same) report.fail();
    return report;
  }

 private:
  void compare_pair(const Fingerprint& a, const Fingerprint& b) {
    if (a.type != b.type) return note(changed_, 0, a, "type");
    if (a.value != b.value) return note(changed_, 0, a, "value");
    if (a.expiry != b.expiry && !options_.ignore_ttl) return note(changed_, 0, a, "expiry");
    ++equal_;
  }

  // Keeps those that come first in the files.
  void note(std::uint64_t& counter, std::size_t side, const Fingerprint& print, const char* what) {
    ++counter;
    listed_.emplace(Place(side, print.offset), what);
    if (listed_.size() > options_.count) listed_.erase(std::prev(listed_.end()));
  }

  void add_rows(std::size_t side, Table& table, Progress& progress) const {
    RdbFile file(options_.paths[side], progress);
    auto wanted = listed_.lower_bound({side, 0});
    while (wanted != listed_.end() && wanted->first.first == side) {
      const RdbRecord* const record = file.next();
      if (record == nullptr) file.reader().fail("it changed while it was read");
      if (record->offset != wanted->first.second) continue;
      const std::string what = (wanted++)->second;
      if (record->kind == Kind::kLibrary) {
        table.rows.push_back(
            {what, Cell(), std::string("library"), library_name(file.reader(), *record)});
      } else {
        table.rows.push_back(
            {what, record->database, std::string(record->type_name), std::string(record->name)});
      }
    }
  }

  // A side and an offset.
  using Place = std::pair<std::size_t, std::uint64_t>;

  const Options& options_;
  std::uint64_t equal_ = 0;
  std::uint64_t changed_ = 0;
  std::uint64_t only_in_first_ = 0;
  std::uint64_t only_in_second_ = 0;
  std::map<Place, const char*> listed_;
};

Report run(const Options& options) {
  // Servers differ in whether they save what has expired.
  const UnixMillis now = Clock().now();
  const UnixMillis as_of = std::max(time_of_writing(options.paths[0]).value_or(now),
                                    time_of_writing(options.paths[1]).value_or(now));
  Progress progress("Reading");
  SortedRecords first = read_fingerprints(options.paths[0], options.filter, as_of, progress);
  SortedRecords second = read_fingerprints(options.paths[1], options.filter, as_of, progress);
  Comparison comparison(options);
  comparison.compare(first, second);
  return comparison.report(progress);
}

}  // namespace

Command rdb_diff_command() {
  const auto options = std::make_shared<Options>();
  auto& [first, second] = options->paths;
  return {.name = "diff",
          .summary = "Compares the contents of two files, and exits with 1 if they differ",
          .examples = {"spillway rdb diff before.rdb after.rdb",
                       "spillway rdb diff primary.rdb replica.rdb --ignore-ttl --db 0 --json"},
          .options = options->filter.options_after(
              {{.name = "FIRST", .help = "An RDB file", .target = &first, .required = true},
               {.name = "SECOND", .help = "Another", .target = &second, .required = true},
               {.name = "-n,--count", .help = "Differences to list", .target = &options->count},
               {.name = "--ignore-ttl",
                .help = "Take keys for equal that differ only in their expiry",
                .target = &options->ignore_ttl}}),
          .report = [options] { return run(*options); }};
}

}  // namespace spillway::tool
