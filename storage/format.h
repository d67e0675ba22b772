#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "spillway/error.h"

namespace spillway {

// The version of docs/disk-format.md that this code writes. The store and each incr file carry it.
constexpr std::uint64_t kFormatVersion = 3;

inline void check_format_version(std::uint64_t version, std::string_view path) {
  if (version <= kFormatVersion) return;
  throw StorageError(std::string(path) + " is in disk format " + std::to_string(version) +
                     ", but this Spillway reads formats up to " + std::to_string(kFormatVersion) +
                     ": start the newer Spillway that wrote it");
}

// A random number that a store and its log share, so that neither is paired with a stranger.
using Lineage = std::uint64_t;

using CommitNumber = std::uint64_t;

// The place in the log just after a commit.
struct LogPosition {
  // The incr file's sequence number.
  std::uint64_t file = 0;
  // 0 stands for the start of its first commit.
  std::uint64_t offset = 0;
  CommitNumber commit = 0;
};

}  // namespace spillway
