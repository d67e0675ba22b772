#pragma once

#include <string>

#include "storage/file/file_system.h"

// A data directory notes the RDB files in it that Spillway wrote or imported. Any other may hold
// writes that Redis took. Failures throw StorageError.
namespace spillway {

constexpr const char* kKnownDumpsName = "spillway.dumps";

// Whether `directory` has a file of this name that it has not noted.
bool has_unknown_dump(FileSystem& files, const std::string& directory, const std::string& name);

// Notes the contents of `path` in `directory`, under `name`, which keeps its present contents too
// if those are noted.
void note_dump(FileSystem& files, const std::string& path, const std::string& directory,
               const std::string& name);

// Renames a durable `draft` to `name` in `directory`. Whenever it stops, that file is a noted one.
void publish_dump(FileSystem& files, const std::string& draft, const std::string& directory,
                  const std::string& name);

}  // namespace spillway
