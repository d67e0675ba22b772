#pragma once

#include <string>
#include <string_view>

#include "storage/file/file_system.h"

namespace spillway {

// Replaces a file that people also edit, such as the config file. A crash leaves the old text or
// the new. The file keeps its mode and, where allowed, its owner, and a symbolic link to it stays
// one. Throws StorageError.
void replace_shared_file(FileSystem& files, const std::string& name, std::string_view text);

}  // namespace spillway
