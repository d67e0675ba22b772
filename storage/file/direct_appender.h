#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "spillway/byte_buffer.h"
#include "storage/file/file_system.h"

namespace spillway {

// File::append_durably past the page cache, in one system call, which takes half the processor time
// of a write and a sync. It writes whole blocks, so it keeps the last one that it began.
class DirectAppender {
 public:
  static constexpr std::size_t kBytesMax = kMiB;

  explicit DirectAppender(const std::string& path);
  DirectAppender(const DirectAppender&) = delete;
  DirectAppender& operator=(const DirectAppender&) = delete;
  ~DirectAppender();

  // Some file systems have no direct I/O.
  bool usable() const { return descriptor_ >= 0; }
  // `file` is the same file, for reading. Returns 0, or the error's number.
  [[nodiscard]] int append(File& file, std::uint64_t offset, std::string_view bytes,
                           std::size_t zeros);

 private:
  static constexpr std::size_t kBlockBytes = 4 * kKiB;
  struct alignas(kBlockBytes) Blocks {
    std::array<char, kBytesMax + 2 * kBlockBytes> bytes;
  };

  int descriptor_;
  // It starts with the file's bytes from the start of a block up to `end_`.
  std::unique_ptr<Blocks> blocks_ = std::make_unique_for_overwrite<Blocks>();
  std::uint64_t end_ = 0;
};

}  // namespace spillway
