#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "storage/file/file_system.h"

namespace spillway {

// Writes a file from front to back, and has the disk keep pace: a large file flushed all at once
// would hold up the log's syncs. It does not buffer. One thread at a time may call it.
class FileAppender {
 public:
  explicit FileAppender(std::unique_ptr<File> file)
      : file_(std::move(file)), size_(file_->size()), written_back_(size_) {}

  void append(std::string_view bytes);
  // Of bytes that were appended.
  void overwrite(std::uint64_t offset, std::string_view bytes) { file_->write(offset, bytes); }
  void sync() { file_->sync(); }
  std::uint64_t size() const { return size_; }

 private:
  std::unique_ptr<File> file_;
  std::uint64_t size_;
  std::uint64_t written_back_;
};

}  // namespace spillway
