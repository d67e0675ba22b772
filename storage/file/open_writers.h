#pragma once

#include <string>

namespace spillway {

// Whether some process has the file open for writing, as Redis has its log, on which it takes no
// lock. False where Linux does not tell: for another user's file, or on a network file system.
bool is_open_for_writing(const std::string& path);

}  // namespace spillway
