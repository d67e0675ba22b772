#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>
#include <string_view>

#include "spillway/error.h"
#include "storage/file/file_system.h"

namespace spillway {

// Keeps servers out of a data directory, and changes nothing in it. Null if none has ever used it.
// If one is using it now, throws StorageError with the advice.
inline std::unique_ptr<File> lock_if_stopped(FileSystem& files, const std::string& directory,
                                             std::string_view advice) {
  const std::string path = directory + "/spillway.lock";
  if (!files.exists(path)) return nullptr;
  std::unique_ptr<File> lock = files.open(path, OpenMode::kRead);
  if (!lock->try_lock()) throw StorageError(fmt::format("{} is in use: {}", directory, advice));
  return lock;
}

}  // namespace spillway
