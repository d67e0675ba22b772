#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <type_traits>

#include "spillway/error.h"
#include "storage/file/file_system.h"

namespace spillway::tool {

// Records that do not fit in memory, in a nameless file in TMPDIR, which the first append makes.
template <typename Record>
class ScratchFile {
  static_assert(std::is_trivially_copyable_v<Record>);

 public:
  std::uint64_t size() const { return size_; }

  void append(std::span<const Record> records) {
    if (!file_) {
      file_ =
          posix_file_system().open(std::filesystem::temp_directory_path(), OpenMode::kAnonymous);
    }
    file_->write(size_ * sizeof(Record),
                 {reinterpret_cast<const char*>(records.data()), records.size_bytes()});
    size_ += records.size();
  }

  void read(std::uint64_t first, std::span<Record> out) const {
    const std::size_t bytes = file_->read(first * sizeof(Record),
                                          {reinterpret_cast<char*>(out.data()), out.size_bytes()});
    ensure(bytes == out.size_bytes(), "a scratch file holds what was appended");
  }

 private:
  std::unique_ptr<File> file_;
  std::uint64_t size_ = 0;
};

}  // namespace spillway::tool
