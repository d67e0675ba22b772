#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "storage/aof/annotations.h"
#include "storage/file/file_window.h"

namespace spillway {

// Reads the commits of one incr file, holding one at a time. Failures throw StorageError.
class IncrReader {
 public:
  struct Commit {
    CommitTrailer trailer;
    // Valid until the next call.
    std::string_view commands;
  };

  // What follows the last sound commit.
  enum class Tail : std::uint8_t {
    kNone,
    kPadding,
    kTorn,     // Writes that were never known to be durable.
    kDamaged,  // A later commit says that these bytes were synced.
    kForeign,  // Commands that another program appended.
  };

  IncrReader(FileSystem& files, const std::string& path, std::uint64_t size_max = UINT64_MAX);

  // Nothing if Spillway did not write this file, or its first line is damaged.
  const std::optional<IncrHeader>& header() const { return header_; }
  std::uint64_t size() const { return window_.size(); }
  FileWindow& window() { return window_; }
  // The end of the last commit read.
  std::uint64_t offset() const { return offset_; }

  // The rest need a header. `offset` is the end of a commit.
  void skip_to(std::uint64_t offset) { offset_ = offset; }
  // Nothing once no sound commit follows.
  std::optional<Commit> next();
  Tail examine_tail();
  bool ends_in_trailer();
  // From the end of what the last trailer says was synced, to the end of that trailer.
  std::pair<std::uint64_t, std::uint64_t> range_not_known_durable();
  // Nothing unless a commit ends exactly there.
  std::optional<CommitTrailer> trailer_ending_at(std::uint64_t end);

 private:
  struct Found {
    CommitTrailer trailer;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
  };

  std::optional<Found> find_trailer(std::uint64_t from);
  bool tail_is_foreign();

  FileWindow window_;
  std::optional<IncrHeader> header_;
  std::uint64_t offset_ = 0;
  bool finished_ = false;
};

}  // namespace spillway
