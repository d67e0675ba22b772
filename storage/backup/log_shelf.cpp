#include "storage/backup/log_shelf.h"

#include <absl/functional/function_ref.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "spillway/byte_buffer.h"
#include "spillway/hash.h"
#include "storage/aof/incr_reader.h"

namespace spillway {
namespace {

// Returns a hash of the pieces, each seeded with that of those before it.
std::uint64_t read_pieces(
    FileSystem& files, const std::string& path, std::uint64_t start, std::uint64_t end,
    absl::FunctionRef<void(std::uint64_t offset, std::string_view piece)> take) {
  const std::unique_ptr<File> file = files.open(path, OpenMode::kRead);
  std::string piece;
  std::uint64_t hash = 0;
  for (std::uint64_t offset = start; offset < end; offset += piece.size()) {
    piece.resize(std::min<std::uint64_t>(kMiB, end - offset));
    if (file->read(offset, piece) != piece.size())
      throw StorageError(path + " shrank while it was read");
    hash = hash_bytes(piece, hash);
    take(offset, piece);
  }
  return hash;
}

void require_size(FileSystem& files, const std::string& path, std::uint64_t bytes) {
  const std::optional<std::uint64_t> size = files.size(path);
  if (!size) throw VaultDamage(path + " is missing");
  if (*size < bytes)
    throw VaultDamage(fmt::format("{} has {} bytes of its {}", path, *size, bytes));
}

// Returns the end of the last commit that is not later than `until`.
std::uint64_t verify_file(FileSystem& files, const std::string& path, const KeptIncr& incr,
                          std::uint64_t start, std::optional<UnixMillis> until) {
  require_size(files, path, incr.bytes);
  IncrReader reader(files, path, incr.bytes);
  if (!reader.header() || reader.header()->salt != incr.salt)
    throw VaultDamage(path + " is damaged in its header");
  if (start > 0) reader.skip_to(start);
  while (reader.offset() < incr.bytes) {
    const std::uint64_t offset = reader.offset();
    const std::optional<IncrReader::Commit> commit = reader.next();
    if (!commit)
      throw VaultDamage(fmt::format("{} is damaged in the commit at offset {}", path, offset));
    if (until && commit->trailer.time > *until) return offset;
  }
  return incr.bytes;
}

}  // namespace

std::string LogShelf::incr_path(Lineage lineage, const KeptIncr& incr) const {
  return fmt::format("{}/{}-{}-{}.incr.aof", path_, lineage, incr.sequence, incr.salt);
}

std::string LogShelf::base_path(const BackupRecord& record) const {
  const KeptIncr& next = record.incrs.front();
  return fmt::format("{}/{}-{}-{}.base.rdb", path_, record.lineage, next.sequence, next.salt);
}

std::uint64_t LogShelf::copy(const std::string& from, const std::string& to, std::uint64_t start,
                             std::uint64_t end, const OnBytes& on_bytes) const {
  const std::unique_ptr<File> target = files_.open(to, OpenMode::kUpdate);
  const std::uint64_t hash =
      read_pieces(files_, from, start, end, [&](std::uint64_t offset, std::string_view piece) {
        target->write(offset, piece);
        target->write_back(offset, piece.size());
        on_bytes(piece.size());
      });
  target->sync();
  files_.sync_directory(path_);
  return hash;
}

void LogShelf::keep_only(const std::vector<BackupRecord>& records) const {
  std::set<std::string> needed;
  for (const BackupRecord& record : records) {
    if (record.base) needed.insert(base_path(record));
    for (const KeptIncr& incr : record.incrs) needed.insert(incr_path(record.lineage, incr));
  }
  for (const std::string& name : files_.list(path_)) {
    const std::string path = path_ + "/" + name;
    const bool ours = name.ends_with(".incr.aof") || name.ends_with(".base.rdb");
    if (ours && !needed.contains(path)) files_.remove(path);
  }
}

void LogShelf::verify_base(const BackupRecord& record, const OnBytes& on_bytes) const {
  const std::string path = base_path(record);
  require_size(files_, path, record.base->bytes);
  const std::uint64_t hash =
      read_pieces(files_, path, 0, record.base->bytes,
                  [&](std::uint64_t, std::string_view piece) { on_bytes(piece.size()); });
  if (hash != record.base->hash) throw VaultDamage(path + " fails its checksum");
}

AofLayout LogShelf::verify_commits(const BackupRecord& record, const LogPosition& start,
                                   std::optional<UnixMillis> until) const {
  AofLayout log;
  for (const KeptIncr& incr : record.incrs) {
    if (incr.sequence < start.file) continue;
    const std::string path = incr_path(record.lineage, incr);
    const std::uint64_t end =
        verify_file(files_, path, incr, incr.sequence == start.file ? start.offset : 0, until);
    log.files.push_back({.path = path, .size = end, .sequence = incr.sequence, .end = end});
    if (end < incr.bytes) break;
  }
  return log;
}

void LogShelf::verify_incr(Lineage lineage, const KeptIncr& incr) const {
  verify_file(files_, incr_path(lineage, incr), incr, 0, std::nullopt);
}

}  // namespace spillway
