#pragma once

#include <memory>
#include <string>
#include <vector>

#include "storage/file/file_system.h"

// How an import takes the place of what a directory holds, so that after a crash it has either
// happened or not. See docs/disk-format.md. Failures throw StorageError.
namespace spillway {

// Locks a data directory, and then completes or drops an import that was interrupted there.
std::unique_ptr<File> lock_data_directory(FileSystem& files, const std::string& directory);

// The folder that an import is built in. It is deleted with this, unless it has been published.
class Staging {
 public:
  // The caller holds the directory's lock.
  Staging(FileSystem& files, std::string directory);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  const std::string& path() const { return path_; }

  // Moves the `displaced` entries of the directory to a new folder, in that order, and then all
  // that is staged into the directory. Returns that folder, or nothing if none was needed.
  std::string publish(const std::vector<std::string>& displaced);

 private:
  FileSystem& files_;
  const std::string directory_;
  const std::string path_;
  bool planned_ = false;
};

}  // namespace spillway
