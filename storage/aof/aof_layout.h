#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "storage/file/file_system.h"
#include "storage/format.h"

namespace spillway {

struct AofFile {
  std::string path;
  std::uint64_t size = 0;
  // A file that stands alone counts as a base, and has sequence 0.
  bool base = false;
  std::uint64_t sequence = 0;
  // Where reading starts: 0, or the end of one of Spillway's commits.
  std::uint64_t start = 0;
  // The file is read as if it were no longer than this.
  std::uint64_t end = UINT64_MAX;
};

// The files of an AOF, Redis's or Spillway's, in the order in which they load.
struct AofLayout {
  // Empty for a file that stands alone.
  std::string manifest_path;
  std::vector<AofFile> files;
  // The commit just before where reading starts, if that is known.
  std::optional<CommitNumber> after_commit;

  std::uint64_t total_bytes() const;
};

// `path` is a manifest, a folder with one manifest, a data directory, or a file that stands alone.
// Throws StorageError if there is no AOF, or it lacks a file that its manifest lists.
AofLayout locate_aof(FileSystem& files, const std::string& path);

}  // namespace spillway
