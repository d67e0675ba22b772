#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "storage/aof/incr_writer.h"
#include "storage/aof/manifest.h"
#include "storage/file/file_system.h"

namespace spillway {

// `appendonlydir`: which files make up the log. Every change is durable when its call returns, and
// a file is deleted only after the durable manifest has let go of it. Any thread may call.
// Failures throw StorageError, except that one in replacing the manifest halts the process.
class AofDirectory {
 public:
  static constexpr std::string_view kName = "appendonlydir";
  static constexpr std::string_view kMissingBaseName = "appendonly-is-off.no-base";
  // Incr file 1 always starts from no data.
  static constexpr std::uint64_t kFirstAfterImport = 2;

  struct Sizes {
    std::uint64_t base_bytes = 0;
    std::uint64_t incr_bytes = 0;
  };

  static std::string incr_name(std::uint64_t sequence);

  // Reads the manifest if there is one, and changes nothing.
  AofDirectory(FileSystem& files, const std::string& data_directory);

  FileSystem& files() const { return files_; }
  std::string path(std::string_view name) const { return directory_ + "/" + std::string(name); }
  std::string manifest_path() const;
  std::optional<Manifest> manifest() const;
  // Throws unless the manifest is one that Spillway writes. It has no checksum, and what a damaged
  // one left out would be deleted.
  void check_manifest() const;
  // Whether the log goes back to the empty database, so that replay can fill a new store.
  bool holds_whole_history() const;
  // Whether there are files here besides those that an interrupted `create` leaves.
  bool has_files_with_data() const;
  // Whether base and incr files together hold all the data.
  bool complete() const;
  // Leaves out the incr file in use, whose length includes its padding.
  Sizes closed_sizes() const;

  // Starts the log of an empty database.
  void create(Lineage lineage);
  // Starts the log of a store that holds data. The draft base is adopted if there is one.
  void create_after_import(Lineage lineage, UnixMillis now);
  // Deletes what an interrupted change left behind.
  void remove_unlisted();
  std::unique_ptr<IncrWriter> start_incr(Lineage lineage, CommitNumber last_commit);

  // A new base is written to this path and synced, then published in place of the old base and of
  // the incr files before `first_incr`.
  std::string draft_base_path() const { return path("temp-base.rdb"); }
  void publish_base(std::uint64_t first_incr);
  // Drops the base and the incr files before `first_incr`. The manifest then names a base that does
  // not exist, so that Redis refuses the rest instead of loading a part of the data.
  void trim(std::uint64_t first_incr);

 private:
  std::unique_ptr<IncrWriter> add_incr(Manifest& manifest, Lineage lineage,
                                       CommitNumber last_commit);
  ManifestFile adopt_draft_base(std::uint64_t sequence);
  void replace_base(ManifestFile base, std::uint64_t first_incr,
                    std::unique_lock<std::mutex>& lock);
  void publish(Manifest manifest);

  FileSystem& files_;
  const std::string parent_;
  const std::string directory_;
  // Held for a whole change. The other guards only the two members below, so that no reader waits
  // for the disk.
  std::mutex change_mutex_;
  mutable std::mutex mutex_;
  std::optional<Manifest> manifest_;
  Sizes closed_sizes_;
};

}  // namespace spillway
