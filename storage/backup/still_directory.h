#pragma once

#include <memory>
#include <string>

#include "storage/aof/aof_directory.h"
#include "storage/aof/aof_layout.h"
#include "storage/file/read_only_file_system.h"
#include "storage/store/store.h"

namespace spillway {

// A data directory that no server has: stopped, crashed, or a pinned copy. It is kept from servers
// while this lives, and never changed. Failures throw StorageError.
class StillDirectory {
 public:
  StillDirectory(FileSystem& files, std::string path);

  FileSystem& files() { return files_; }
  const std::string& path() const { return path_; }

  // Both open the store at the first call.
  const Store& store();
  const StoreState& state();

  // The files that the manifest lists, less a base that does not exist.
  AofLayout log();

 private:
  ReadOnlyFileSystem files_;
  const std::string path_;
  std::unique_ptr<File> lock_;
  std::unique_ptr<Store> store_;
  StoreState state_;
};

// Reads an RDB file through, and returns the offset of its end. Throws if it is damaged.
std::uint64_t check_rdb_file(FileSystem& files, const std::string& path);

}  // namespace spillway
