#include "storage/aof/log_recovery.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "storage/aof/incr_reader.h"

namespace spillway {
namespace {

const IncrHeader& header_of(const IncrReader& reader, const std::string& path) {
  if (!reader.header()) {
    throw StorageError(
        path +
        " does not start with Spillway's header: it is damaged at offset 0, or Redis wrote it. "
        "If it is damaged, restore the directory from a backup. To import the log as Redis left "
        "it, move `store` out of the directory");
  }
  return *reader.header();
}

std::string path_of_listed(const AofDirectory& directory, const ManifestFile& file) {
  std::string path = directory.path(file.name);
  if (directory.files().exists(path)) return path;
  throw StorageError(fmt::format("{} is missing, though {} lists it. {}", path,
                                 directory.manifest_path(), Manifest::kWayBack));
}

void check_tail(IncrReader& reader, const std::string& path, bool last_file) {
  const IncrReader::Tail tail = reader.examine_tail();
  if (tail == IncrReader::Tail::kForeign && last_file) {
    throw StorageError(fmt::format(
        "{} holds commands from offset {} on that Spillway did not write. If Redis added them, "
        "`spillway aof import` takes them up; to give them up, cut the file to that length",
        path, reader.offset()));
  }
  // A file is cut and synced before the manifest names the next, so only the last can be torn.
  if (tail == IncrReader::Tail::kDamaged || (tail != IncrReader::Tail::kNone && !last_file)) {
    throw StorageError(fmt::format(
        "{} is damaged in the commit at offset {}, which was acknowledged. Restore the directory "
        "from a backup",
        path, reader.offset()));
  }
  if (tail == IncrReader::Tail::kTorn) {
    spdlog::warn("Cutting an unfinished commit off {} at offset {}", path, reader.offset());
  }
}

// No crash leaves commits in a file that the manifest has yet to name.
void check_nothing_follows(const AofDirectory& directory, Lineage lineage, std::uint64_t last) {
  const std::string path = directory.path(AofDirectory::incr_name(last + 1));
  if (!directory.files().exists(path)) return;
  IncrReader reader(directory.files(), path);
  if (!reader.header() || reader.header()->lineage != lineage || !reader.next()) return;
  throw StorageError(fmt::format("{} holds commits, but {} does not list it. {}", path,
                                 directory.manifest_path(), Manifest::kWayBack));
}

}  // namespace

LogAuthor author_of_log(const AofDirectory& directory) {
  const std::optional<Manifest> manifest = directory.manifest();
  if (!manifest) return LogAuthor::kNobody;
  if (manifest->incrs.empty()) return LogAuthor::kRedis;
  IncrReader reader(directory.files(), path_of_listed(directory, manifest->incrs.back()));
  if (!reader.header()) {
    const bool damaged =
        reader.window().view(0, kAnnotationBytesMax).starts_with(IncrHeader::kPrefix);
    return damaged ? LogAuthor::kSpillway : LogAuthor::kRedis;
  }
  if (reader.size() % kIncrPaddingUnit == 0 || reader.ends_in_trailer())
    return LogAuthor::kSpillway;
  while (reader.next()) {
  }
  return reader.examine_tail() == IncrReader::Tail::kForeign ? LogAuthor::kBoth
                                                             : LogAuthor::kSpillway;
}

std::optional<Lineage> identify_log(const AofDirectory& directory) {
  const std::optional<Manifest> manifest = directory.manifest();
  if (!manifest) return std::nullopt;
  std::optional<Lineage> lineage;
  // The header comes first, since Redis's manifest is no damaged one of ours.
  if (!manifest->incrs.empty()) {
    const std::string path = path_of_listed(directory, manifest->incrs.back());
    lineage = header_of(IncrReader(directory.files(), path), path).lineage;
  }
  directory.check_manifest();
  return lineage;
}

void make_tail_durable(FileSystem& files, const std::string& path) {
  IncrReader reader(files, path);
  const std::unique_ptr<File> file = files.open(path, OpenMode::kUpdate);
  // After a failed sync Linux still shows the bytes, but no later sync writes them.
  for (auto [offset, end] = reader.range_not_known_durable(); offset < end;) {
    const std::string_view bytes = reader.window().view(offset, 1).substr(0, end - offset);
    file->write(offset, bytes);
    offset += bytes.size();
  }
  file->sync();
}

LogPosition recover_log(
    const AofDirectory& directory, Lineage lineage, LogPosition from,
    absl::FunctionRef<void(std::string_view commands, const LogPosition& after)> apply) {
  const std::vector<ManifestFile> incrs = directory.manifest()->incrs;
  const auto first = std::ranges::find(incrs, from.file, &ManifestFile::sequence);
  if (first == incrs.end()) {
    throw StorageError(fmt::format("the store needs incr file {}, which {} does not list. {}",
                                   from.file, directory.manifest_path(), Manifest::kWayBack));
  }

  check_nothing_follows(directory, lineage, incrs.back().sequence);

  LogPosition position = from;
  for (auto incr = first; incr != incrs.end(); ++incr) {
    const std::string path = path_of_listed(directory, *incr);
    IncrReader reader(directory.files(), path);
    const IncrHeader& header = header_of(reader, path);
    if (incr != first) position = {.file = position.file + 1, .commit = position.commit};
    if (header.lineage != lineage || header.sequence != position.file) {
      throw StorageError(
          fmt::format("{} is not incr file {} of this database", path, position.file));
    }
    if (position.offset > reader.size()) {
      throw StorageError(fmt::format("{} ends at offset {}, but {} bytes of it were acknowledged",
                                     path, reader.size(), position.offset));
    }
    if (position.offset > 0) reader.skip_to(position.offset);

    if (incr + 1 == incrs.end()) make_tail_durable(directory.files(), path);
    while (const std::optional<IncrReader::Commit> commit = reader.next()) {
      if (commit->trailer.number != position.commit + (commit->commands.empty() ? 0 : 1)) {
        throw StorageError(fmt::format(
            "{} has commit {} at offset {}, but the log before it ends at commit {}: an earlier "
            "file was cut short or replaced. Restore the directory from a backup",
            path, commit->trailer.number, position.offset, position.commit));
      }
      position.offset = reader.offset();
      position.commit = commit->trailer.number;
      if (!commit->commands.empty()) apply(commit->commands, position);
    }

    check_tail(reader, path, incr + 1 == incrs.end());
    if (reader.offset() < reader.size()) {
      const std::unique_ptr<File> file = directory.files().open(path, OpenMode::kUpdate);
      file->truncate(reader.offset());
      file->sync();
    }
  }
  return position;
}

}  // namespace spillway
