#pragma once

#include <string>

#include "config/settings.h"
#include "spillway/clock.h"
#include "storage/file/file_system.h"

namespace spillway {

// For a starting server: imports what Redis has left in `dir`, or rebuilds a store that is missing,
// with progress in the log. Returns the directory. Throws StorageError.
const std::string& take_over_directory(FileSystem& files, const Clock& clock,
                                       const Settings& settings);

}  // namespace spillway
