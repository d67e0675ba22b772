#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "spillway/byte_buffer.h"
#include "spillway/error.h"
#include "storage/file/file_system.h"

namespace spillway {

// A part of a file in memory, which moves to where it is asked. It sees the file up to the size
// that it had when it was opened, or up to `size_max`. Failures throw StorageError.
class FileWindow {
 public:
  static constexpr std::uint64_t kBytes = 2 * kMiB;

  FileWindow(FileSystem& files, const std::string& path, std::uint64_t size_max = UINT64_MAX)
      : path_(path),
        file_(files.open(path, OpenMode::kRead)),
        size_(std::min(file_->size(), size_max)) {}

  const std::string& path() const { return path_; }
  std::uint64_t size() const { return size_; }

  // At least `bytes` from `start` on, unless the file ends first. Valid until the next call.
  std::string_view view(std::uint64_t start, std::uint64_t bytes) {
    const std::uint64_t end = std::min(start + bytes, size_);
    if (start < start_ || end > start_ + bytes_.size()) {
      const std::uint64_t wanted = std::min(std::max(bytes, kBytes), size_ - start);
      bytes_.clear();
      bytes_.extend(file_->read(start, bytes_.room(wanted).first(wanted)));
      start_ = start;
      if (bytes_.size() != wanted) throw StorageError(path_ + " shrank while it was read");
    }
    return bytes_.view().substr(start - start_);
  }

  bool only_zeros_from(std::uint64_t start) {
    while (start < size_) {
      const std::string_view bytes = view(start, 1);
      if (bytes.find_first_not_of('\0') != std::string_view::npos) return false;
      start += bytes.size();
    }
    return true;
  }

 private:
  const std::string path_;
  const std::unique_ptr<File> file_;
  const std::uint64_t size_;
  ByteBuffer bytes_;
  std::uint64_t start_ = 0;
};

}  // namespace spillway
