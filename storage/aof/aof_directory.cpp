#include "storage/aof/aof_directory.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "spillway/fast_random.h"
#include "spillway/text.h"
#include "storage/file/whole_files.h"
#include "storage/rdb/rdb_writer.h"

namespace spillway {
namespace {

constexpr std::string_view kFilePrefix = "appendonly.aof.";
constexpr std::string_view kManifestName = "appendonly.aof.manifest";
constexpr std::string_view kDraftManifestName = "temp-manifest";

std::string base_name(std::uint64_t sequence) {
  return fmt::format("{}{}.base.rdb", kFilePrefix, sequence);
}

}  // namespace

std::string AofDirectory::incr_name(std::uint64_t sequence) {
  return fmt::format("{}{}.incr.aof", kFilePrefix, sequence);
}

AofDirectory::AofDirectory(FileSystem& files, const std::string& data_directory)
    : files_(files),
      parent_(data_directory),
      directory_(data_directory + "/" + std::string(kName)) {
  if (const std::optional<std::string> text = read_small_file(files_, manifest_path())) {
    manifest_ = Manifest::parse(*text, manifest_path());
  }
}

std::string AofDirectory::manifest_path() const { return path(kManifestName); }

bool AofDirectory::holds_whole_history() const {
  const std::optional<Manifest> listed = manifest();
  return listed && listed->base && listed->base->sequence == 1 && !listed->incrs.empty() &&
         listed->incrs.front().sequence == 1;
}

std::optional<Manifest> AofDirectory::manifest() const {
  const std::lock_guard lock(mutex_);
  return manifest_;
}

void AofDirectory::check_manifest() const {
  const Manifest listed = manifest().value();
  const auto require = [&](bool holds, const std::string& fault) {
    if (holds) return;
    throw StorageError(
        fmt::format("{} is damaged: it {}. {}", manifest_path(), fault, Manifest::kWayBack));
  };
  require(!listed.incrs.empty(), "lists no incr file");
  require(listed.base.has_value(), "lists no base file");
  std::uint64_t sequence = listed.base->sequence;
  require(listed.base->name == base_name(sequence) || listed.base->name == kMissingBaseName,
          fmt::format("has {} as base file {}", quote(listed.base->name), sequence));
  for (const ManifestFile& incr : listed.incrs) {
    require(incr == ManifestFile{incr_name(sequence), sequence},
            fmt::format("has {} with seq {} where incr file {} belongs", quote(incr.name),
                        incr.sequence, sequence));
    ++sequence;
  }
}

bool AofDirectory::has_files_with_data() const {
  if (!files_.exists(directory_)) return false;
  return std::ranges::any_of(files_.list(directory_), [&](const std::string& name) {
    if (name.starts_with("temp-")) return false;
    if (name == incr_name(1)) {
      // Every command starts with "*", and our header has none.
      char start[2 * kAnnotationBytesMax];
      const std::size_t bytes = files_.open(path(name), OpenMode::kRead)->read(0, start);
      return std::string_view(start, bytes).find('*') != std::string_view::npos;
    }
    return name != base_name(1) || files_.size(path(name)) > RdbWriter::kEmptyFileBytes;
  });
}

bool AofDirectory::complete() const { return closed_sizes().base_bytes > 0; }

AofDirectory::Sizes AofDirectory::closed_sizes() const {
  const std::lock_guard lock(mutex_);
  return closed_sizes_;
}

void AofDirectory::create(Lineage lineage) {
  const std::lock_guard change(change_mutex_);
  files_.create_directory(directory_);
  files_.sync_directory(parent_);
  RdbWriter(files_.open(draft_base_path(), OpenMode::kReplace)).finish();
  Manifest first{.base = adopt_draft_base(1)};
  add_incr(first, lineage, 0);
  publish(std::move(first));
}

void AofDirectory::create_after_import(Lineage lineage, UnixMillis now) {
  const std::lock_guard change(change_mutex_);
  Manifest first{.base = files_.exists(draft_base_path())
                             ? adopt_draft_base(kFirstAfterImport)
                             : ManifestFile{std::string(kMissingBaseName), kFirstAfterImport}};
  add_incr(first, lineage, 0)->finish(now);
  // No other manifest is at stake, so a failure need not halt the process.
  replace_small_file(files_, directory_, std::string(kManifestName), first.format());
  const std::lock_guard lock(mutex_);
  manifest_ = std::move(first);
}

void AofDirectory::remove_unlisted() {
  const std::lock_guard change(change_mutex_);
  for (const std::string& name : files_.list(directory_)) {
    const bool part = name.starts_with(kFilePrefix) &&
                      (name.ends_with(".base.rdb") || name.ends_with(".incr.aof"));
    if (part && !manifest_->lists(name)) files_.remove(path(name));
  }
  files_.remove(draft_base_path());
}

std::unique_ptr<IncrWriter> AofDirectory::start_incr(Lineage lineage, CommitNumber last_commit) {
  const std::lock_guard change(change_mutex_);
  Manifest next = *manifest_;
  std::unique_ptr<IncrWriter> writer = add_incr(next, lineage, last_commit);
  publish(std::move(next));
  return writer;
}

void AofDirectory::publish_base(std::uint64_t first_incr) {
  std::unique_lock change(change_mutex_);
  replace_base(adopt_draft_base(first_incr), first_incr, change);
}

void AofDirectory::trim(std::uint64_t first_incr) {
  std::unique_lock change(change_mutex_);
  // Another thread may have trimmed further since the caller looked.
  first_incr = std::max(first_incr, manifest_->incrs.front().sequence);
  replace_base({std::string(kMissingBaseName), first_incr}, first_incr, change);
}

std::unique_ptr<IncrWriter> AofDirectory::add_incr(Manifest& manifest, Lineage lineage,
                                                   CommitNumber last_commit) {
  const std::uint64_t sequence =
      manifest.incrs.empty() ? manifest.base->sequence : manifest.incrs.back().sequence + 1;
  manifest.incrs.push_back({incr_name(sequence), sequence});
  return std::make_unique<IncrWriter>(
      files_.open(path(manifest.incrs.back().name), OpenMode::kReplace),
      IncrHeader{.lineage = lineage, .sequence = sequence, .salt = random_seed()}, last_commit);
}

// A base takes the number of the incr file that follows it.
ManifestFile AofDirectory::adopt_draft_base(std::uint64_t sequence) {
  ManifestFile base{base_name(sequence), sequence};
  files_.rename(draft_base_path(), path(base.name));
  return base;
}

void AofDirectory::replace_base(ManifestFile base, std::uint64_t first_incr,
                                std::unique_lock<std::mutex>& lock) {
  const Manifest old = *manifest_;
  Manifest next{.base = std::move(base), .incrs = old.incrs};
  std::erase_if(next.incrs, [&](const ManifestFile& incr) { return incr.sequence < first_incr; });
  publish(next);
  // Deleting gigabytes is slow, and the log writer may be waiting to rotate.
  lock.unlock();
  if (old.base && !next.lists(old.base->name)) files_.remove(path(old.base->name));
  for (const ManifestFile& incr : old.incrs) {
    if (!next.lists(incr.name)) files_.remove(path(incr.name));
  }
}

void AofDirectory::publish(Manifest manifest) {
  Sizes sizes;
  if (manifest.base) sizes.base_bytes = files_.size(path(manifest.base->name)).value_or(0);
  for (std::size_t i = 0; i + 1 < manifest.incrs.size(); ++i) {
    sizes.incr_bytes += files_.size(path(manifest.incrs[i].name)).value_or(0);
  }

  const std::unique_ptr<File> draft = files_.open(path(kDraftManifestName), OpenMode::kReplace);
  draft->write(0, manifest.format());
  draft->sync();
  // The files that it lists must have durable names before it does.
  files_.sync_directory(directory_);
  try {
    files_.rename(path(kDraftManifestName), path(kManifestName));
    files_.sync_directory(directory_);
  } catch (const StorageError& error) {
    // Either manifest may be the durable one now, so no later change would be safe.
    halt(error.what());
  }

  const std::lock_guard lock(mutex_);
  manifest_ = std::move(manifest);
  closed_sizes_ = sizes;
}

}  // namespace spillway
