#pragma once

#include <cstdint>
#include <string>

#include "tools/spillway/progress.h"
#include "tools/spillway/tally.h"

namespace spillway::tool {

struct CheckedRdb {
  unsigned version = 0;
  bool had_checksum = false;
  std::uint64_t keys = 0;
  std::uint64_t libraries = 0;
  std::uint64_t databases_needed = 0;
  // Where the RDB ends, and where the file does.
  std::uint64_t end = 0;
  std::uint64_t size = 0;
  // What Spillway cannot hold, by type.
  Tally unsupported;
};

// Throws RdbError at a fault. A quick check does not look for names that come twice.
CheckedRdb check_rdb(const std::string& path, bool quick, Progress& progress);

inline constexpr const char* kQuickHelp =
    "Do not look for keys and members that come twice, which may take room in TMPDIR";

}  // namespace spillway::tool
