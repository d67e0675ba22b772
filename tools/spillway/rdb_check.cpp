#include "tools/spillway/rdb_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <set>
#include <tuple>

#include "scripting/shebang.h"
#include "spillway/fast_random.h"
#include "spillway/hash.h"
#include "spillway/text.h"
#include "tools/spillway/commands.h"
#include "tools/spillway/rdb_file.h"
#include "tools/spillway/repeat_finder.h"

namespace spillway::tool {
namespace {

using Kind = RdbRecord::Kind;

std::string shown(std::string_view name) { return quote(name.substr(0, 256)); }

// Hands `Names` each key and, in a set, a hash or a sorted set, each member.
template <typename Names>
class NameWalk final : rdb::ValueVisitor {
 public:
  explicit NameWalk(Names& names) : names_(names) {}

  void take(RdbReader& reader, const RdbRecord& key) {
    names_.key(key);
    if (key.type != ValueType::kSet && key.type != ValueType::kHash &&
        key.type != ValueType::kZset) {
      return reader.skip_value();
    }
    key_ = &key;
    reader.read_value(*this);
    names_.end_members();
  }

 private:
  void element(std::string_view bytes) override { names_.member(*key_, bytes); }
  void field(std::string_view name, std::string_view, Expiry) override { element(name); }
  void scored_member(std::string_view member, double) override { element(member); }

  Names& names_;
  const RdbRecord* key_ = nullptr;
};

// The first pass keeps only the hashes of names.
struct Suspects {
  std::uint64_t hash_of(const RdbRecord& key) const {
    return hash_bytes(key.name, key_seed + key.database * kSpread);
  }
  std::uint64_t hash_of(const RdbRecord& key, std::string_view name) const {
    return hash_bytes(name, member_seed + key.offset * kSpread);
  }

  void key(const RdbRecord& record) { keys.add(hash_of(record)); }
  void member(const RdbRecord& record, std::string_view name) {
    members.add(hash_of(record, name));
  }
  void end_members() { members.finish(repeats); }

  // XXH3 mixes a seed into a short name by XOR, so close seeds would make close names collide.
  static constexpr std::uint64_t kSpread = 0x9e3779b97f4a7c15;
  const std::uint64_t key_seed = random_seed();
  const std::uint64_t member_seed = random_seed();
  RepeatFinder keys;
  RepeatFinder members;
  std::set<std::uint64_t> repeats;
};

// The second, which a sound file hardly ever needs, compares the names whose hashes came twice.
struct Confirmation {
  void key(const RdbRecord& record) {
    if (!came_before(suspects.hash_of(record), record.database, record.name)) return;
    reader.fail_at(record.offset, fmt::format("the key {} in database {} comes twice",
                                              shown(record.name), record.database));
  }
  void member(const RdbRecord& record, std::string_view name) {
    if (!came_before(suspects.hash_of(record, name), record.offset, name)) return;
    reader.fail(fmt::format("the key {} in database {} holds {} twice", shown(record.name),
                            record.database, shown(name)));
  }
  void end_members() {}

  bool came_before(std::uint64_t hash, std::uint64_t scope, std::string_view name) {
    return suspects.repeats.contains(hash) && !seen.emplace(hash, scope, name).second;
  }

  const Suspects& suspects;
  const RdbReader& reader;
  std::set<std::tuple<std::uint64_t, std::uint64_t, std::string>> seen;
};

void confirm_repeats(const std::string& path, const Suspects& suspects, Progress& progress) {
  RdbFile file(path, progress);
  Confirmation confirmation{suspects, file.reader()};
  NameWalk walk(confirmation);
  while (const RdbRecord* record = file.next()) {
    if (record->kind == Kind::kKey) walk.take(file.reader(), *record);
  }
}

void check_library(const RdbReader& reader, const RdbRecord& record, std::set<std::string>& names) {
  try {
    const std::string name = read_library_header(record.text).name;
    if (names.insert(name).second) return;
    reader.fail_at(record.offset, fmt::format("the library {} comes twice", shown(name)));
  } catch (const CommandError& error) {
    reader.fail_at(record.offset, fmt::format("a library is refused with {}", shown(error.what())));
  }
}

struct Options {
  std::string path;
  bool quick = false;
};

Report run(const Options& options) {
  Progress progress("Checking");
  Report report;
  report.add("file", options.path);
  try {
    const CheckedRdb checked = check_rdb(options.path, options.quick, progress);
    report.add("valid", true)
        .add("version", rdb::header_of(checked.version))
        .add("has_checksum", checked.had_checksum)
        .add("keys", checked.keys)
        .add("libraries", checked.libraries)
        .add("databases_needed", checked.databases_needed)
        .add("bytes", ByteCount{checked.size})
        .add("bytes_after_end", ByteCount{checked.size - checked.end})
        .add_table("unsupported", checked.unsupported.table("type", "count"));
  } catch (const RdbError& error) {
    report.add("valid", false).add("offset", error.offset());
    report.add("fault", std::string(error.reason())).fail();
  }
  return report;
}

}  // namespace

CheckedRdb check_rdb(const std::string& path, bool quick, Progress& progress) {
  RdbFile file(path, progress);
  RdbReader& reader = file.reader();
  CheckedRdb checked{.version = reader.version(), .size = reader.size()};
  Suspects suspects;
  NameWalk walk(suspects);
  std::set<std::string> libraries;
  while (const RdbRecord* record = file.next()) {
    if (record->kind == Kind::kAux) continue;
    if (record->kind == Kind::kLibrary) {
      check_library(reader, *record, libraries);
      continue;
    }
    if (record->kind == Kind::kKey) {
      ++checked.keys;
      checked.databases_needed = std::max(checked.databases_needed, record->database + 1);
      quick ? reader.skip_value() : walk.take(reader, *record);
    }
    if (!record->type) checked.unsupported.add(record->type_name, reader.offset() - record->offset);
  }
  suspects.keys.finish(suspects.repeats);
  if (!suspects.repeats.empty()) confirm_repeats(path, suspects, progress);
  checked.had_checksum = reader.had_checksum();
  checked.libraries = libraries.size();
  checked.end = reader.offset();
  return checked;
}

Command rdb_check_command() {
  const auto options = std::make_shared<Options>();
  return {.name = "check",
          .summary = "Says whether a file is sound, and if not, at which offset it is damaged",
          .examples = {"spillway rdb check dump.rdb", "spillway rdb check dump.rdb --json"},
          .options = {rdb_file_option(options->path),
                      {.name = "--quick", .help = kQuickHelp, .target = &options->quick}},
          .report = [options] { return run(*options); }};
}

}  // namespace spillway::tool
