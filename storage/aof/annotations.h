#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "spillway/clock.h"
#include "storage/format.h"

// The `#` lines that Spillway adds to an incr file, and that Redis skips. See docs/disk-format.md.
namespace spillway {

constexpr std::size_t kAnnotationBytesMax = 192;
// A file in use is padded to a multiple of this, which tells it from one that Redis appended to.
constexpr std::uint64_t kIncrPaddingUnit = std::uint64_t{512} * 1024;

// The first line of an incr file.
struct IncrHeader {
  static constexpr std::string_view kPrefix = "#spillway ";

  Lineage lineage = 0;
  std::uint64_t sequence = 0;
  // Unknown to clients, so that no value of theirs can pass for a trailer.
  std::uint64_t salt = 0;

  std::string format() const;
  // Nothing if `bytes` does not start with a sound header. Throws StorageError for a newer format.
  static std::optional<IncrHeader> parse(std::string_view bytes, std::string_view path);
};

// The line that ends a commit.
struct CommitTrailer {
  static constexpr std::string_view kPrefix = "#commit ";

  CommitNumber number = 0;
  UnixMillis time;
  // The size and checksum of the commands before it.
  std::uint64_t payload_bytes = 0;
  std::uint64_t payload_checksum = 0;
  // How much of this file was known to be durable when the commit was written.
  std::uint64_t synced_bytes = 0;
  // Spillway writes nothing more to this file.
  bool last = false;

  // A trailer is valid only under its file's salt, at the offset that it was written for.
  std::string format(std::uint64_t salt, std::uint64_t offset) const;
  static std::optional<CommitTrailer> parse(std::string_view bytes, std::uint64_t salt,
                                            std::uint64_t offset);
};

// A time as Redis notes it in its files.
std::optional<UnixMillis> parse_unix_seconds(std::string_view text);

// The size of the annotation that `bytes` starts with, which must be a sound one.
inline std::size_t annotation_size(std::string_view bytes) { return bytes.find('\n') + 1; }

}  // namespace spillway
