#pragma once

#include <cstdint>
#include <string>

#include "config/settings.h"
#include "storage/file/file_system.h"

namespace spillway {

// What a starting server must read before it can open its directory.
struct NeededImport {
  enum class Kind : std::uint8_t { kNone, kRdb, kAof, kOwnLog };

  Kind kind = Kind::kNone;
  std::string path;
};

// Looks at a locked directory, and changes nothing. Throws StorageError, with the way forward,
// where any choice could lose writes. Faults of Spillway's own files are left for DataDirectory to
// name.
NeededImport survey_directory(FileSystem& files, const Settings& settings);

}  // namespace spillway
