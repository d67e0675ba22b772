// The readers of RDB and AOF files.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "fuzz/targets.h"
#include "spillway/hash.h"
#include "spillway/resp/request_parser.h"
#include "storage/aof/aof_reader.h"
#include "storage/aof/manifest.h"
#include "storage/rdb/rdb_reader.h"

namespace spillway::fuzz {
namespace {

constexpr const char* kPath = "input";

std::unique_ptr<File> file_holding(std::string_view bytes) {
  // Emptying it first would make ext4 flush it at each close.
  std::unique_ptr<File> file = posix_file_system().open(kPath, OpenMode::kUpdate);
  file->write(0, bytes);
  file->truncate(bytes.size());
  return file;
}

// Reads every byte that it is shown, so that a view of freed memory is caught.
struct Digester final : rdb::ValueVisitor {
  void take(std::string_view bytes) { digest = hash_bytes(std::string(bytes), digest); }

  void string_piece(std::string_view piece) override { take(piece); }
  void element(std::string_view bytes) override { take(bytes); }
  void field(std::string_view name, std::string_view value, Expiry /*expiry*/) override {
    take(name);
    take(value);
  }
  void scored_member(std::string_view member, double /*score*/) override { take(member); }
  void stream_entry(rdb::StreamId /*id*/, std::span<const std::string_view> words,
                    bool /*starts_node*/) override {
    for (const std::string_view word : words) take(word);
  }

  std::uint64_t digest = 0;
};

// Where the RDB ends, or nothing if it is refused. Without `values`, it skips them.
template <typename Source>
std::optional<std::uint64_t> read_rdb(Source&& source, Digester* values) {
  try {
    RdbReader reader(source, kPath);
    while (const RdbRecord* const record = reader.next()) {
      if (values == nullptr) continue;
      if (record->kind == RdbRecord::Kind::kKey) reader.read_value(*values);
      values->take(record->name);
      values->take(record->text);
    }
    return reader.offset();
  } catch (const RdbError&) {
    return std::nullopt;
  }
}

struct CommandCounter final : AofVisitor {
  explicit CommandCounter(std::string_view file_bytes) : bytes(file_bytes) {}

  std::uint64_t rdb(const AofFile& /*file*/) override {
    RdbReader reader(bytes, kPath);
    while (reader.next() != nullptr) {
    }
    return reader.offset();
  }
  void command(const AofCommand& command) override {
    require(bytes.substr(command.offset).starts_with(command.bytes), "a command has its offset");
    resp::Words words;
    require(resp::RequestParser().parse(command.bytes, words) == command.bytes.size() &&
                std::ranges::equal(words.views, command.words),
            "replay reads a command as the file's reader did", command.bytes);
    ++commands;
  }

  std::string_view bytes;
  std::size_t commands = 0;
};

struct AofOutcome {
  std::size_t commands = 0;
  std::optional<AofFault> fault;
};

AofOutcome read_log(std::string_view bytes) {
  file_holding(bytes);
  CommandCounter counter(bytes);
  std::optional<AofFault> fault;
  try {
    const AofLayout layout = {.files = {{.path = kPath, .size = bytes.size()}}};
    fault = read_aof(posix_file_system(), layout, counter).torn;
  } catch (const AofDamage& damage) {
    fault = damage.fault;
  }
  return {counter.commands, fault};
}

// No mutation would get past the checksums. So each byte from 0xf0 on ends a commit, and its low
// bits choose what is wrong with that.
std::string as_commits(std::string_view input) {
  const IncrHeader header = {.lineage = 1, .sequence = 1, .salt = 1};
  std::string file = header.format();
  CommitNumber number = 0;
  std::size_t start = file.size();
  for (const char each : input) {
    const auto byte = static_cast<unsigned char>(each);
    if (byte < 0xf0) {
      file += each;
      continue;
    }
    const std::string_view commands = std::string_view(file).substr(start);
    number += (commands.empty() ? 0 : 1) + (byte & 1U);
    const CommitTrailer trailer = {.number = number,
                                   .payload_bytes = commands.size(),
                                   .payload_checksum = hash_bytes(commands, 0) + (byte & 2U),
                                   .synced_bytes = (byte & 4U) != 0 ? 0 : start,
                                   .last = (byte & 8U) != 0};
    file += trailer.format(header.salt, file.size());
    start = file.size();
  }
  return file;
}

void read_manifest(std::string_view text) {
  Manifest manifest;
  try {
    manifest = Manifest::parse(text, kPath);
  } catch (const StorageError&) {
    return;
  }
  // We write only names of our own, which need no quotes.
  if (manifest.base) manifest.base->name = "base";
  for (ManifestFile& incr : manifest.incrs) incr.name = "incr";
  const Manifest again = Manifest::parse(manifest.format(), kPath);
  require(again.base == manifest.base && again.incrs == manifest.incrs, "a manifest reads back");
}

}  // namespace

void rdb_target(std::string_view input) {
  Digester from_memory;
  Digester from_file;
  const std::optional<std::uint64_t> end = read_rdb(input, &from_memory);
  require(read_rdb(input, nullptr) == end, "skipping checks all that reading does");
  require(
      read_rdb(*file_holding(input), &from_file) == end && from_file.digest == from_memory.digest,
      "a file reads as its bytes do");
}

void aof_target(std::string_view input) {
  if (input.empty()) return;
  const char kind = input.front();
  input.remove_prefix(1);
  if (kind == 'm') return read_manifest(input);
  const std::string bytes = kind == 'c' ? as_commits(input) : std::string(input);
  AofOutcome whole;
  try {
    whole = read_log(bytes);
  } catch (const StorageError&) {
    // A damaged RDB, or a newer format.
    return;
  }
  // Spillway's own commits are cut as a whole, which a fault inside one does not allow for.
  if (!whole.fault || whole.fault->reason == "a commit is not made of whole commands") return;
  const AofOutcome cut = read_log(std::string_view(bytes).substr(0, whole.fault->offset));
  require(!cut.fault && cut.commands == whole.commands, "all before a fault is sound",
          whole.fault->describe());
}

void harvest_file(std::string_view input) {
  constexpr std::size_t kModuleIdBytes = 9;
  try {
    RdbReader reader(input, kPath);
    while (const RdbRecord* const record = reader.next()) {
      if (record->kind != RdbRecord::Kind::kKey) continue;
      const std::uint64_t start =
          reader.offset() - (record->type_byte == rdb::TypeByte::kModule ? kModuleIdBytes : 0);
      reader.skip_value();
      save_seed(reader.version(), std::string(1, static_cast<char>(record->type_byte))
                                      .append(input.substr(start, reader.offset() - start)));
    }
  } catch (const RdbError&) {
  }
}

}  // namespace spillway::fuzz
