#pragma once

#include <span>
#include <string>

#include "config/settings.h"
#include "storage/file/file_system.h"

namespace spillway {

// Makes `settings.config_file` load as `settings`, with `user_lines` for its users. A crash leaves
// the old file or the new. Throws a std::runtime_error that names the cause.
void rewrite_config_file(FileSystem& files, const Settings& settings,
                         std::span<const std::string> user_lines);

}  // namespace spillway
