#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "storage/file/file_system.h"

// Work on a file or a folder as a whole. Failures throw StorageError.
namespace spillway {

bool is_directory(FileSystem& files, const std::string& path);
// `prefix` and the first number from 1 on with which nothing exists.
std::string unused_path(FileSystem& files, const std::string& prefix);
// Nothing if it is missing.
std::optional<std::string> read_small_file(FileSystem& files, const std::string& path);
// Durably, and so that a crash leaves the old text or the new.
void replace_small_file(FileSystem& files, const std::string& directory, const std::string& name,
                        std::string_view text);
// The copy's bytes are durable, but not its name.
void copy_file(FileSystem& files, File& source, const std::string& to);
// A file, or a folder with all that is in it. Does nothing if it is missing.
void remove_tree(FileSystem& files, const std::string& path);

}  // namespace spillway
