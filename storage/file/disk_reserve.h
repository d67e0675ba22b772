#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "spillway/byte_buffer.h"
#include "storage/file/file_system.h"

namespace spillway {

// Room on the disk that is held back from other programs: a file of zeros in the data directory,
// which is cut back when a write finds the disk full. Any thread may call.
class DiskReserve {
 public:
  static constexpr std::uint64_t kBytes = 32 * kMiB;

  enum class Need : std::uint8_t {
    // It can be tried again later, so it gets only the first half.
    kBulk,
    // Its failure would stop the server, or keep it from starting.
    kVital,
  };

  explicit DiskReserve(const std::string& data_directory)
      : path_(data_directory + "/spillway.reserve") {}

  // Frees some room for a write of `bytes`. False if there is no more for such a need.
  bool release(std::uint64_t bytes, Need need);
  // Takes back what it can of the disk's `free_bytes`. Returns what is left of those, and its own.
  std::uint64_t refill(std::uint64_t free_bytes);

 private:
  const std::string path_;
  std::mutex mutex_;
  std::string last_failure_;
};

// The real file system, drawing on `reserve` when it is full. Its `free_bytes` refills the reserve
// and counts it as free, so that is only for whoever holds the directory's lock.
std::unique_ptr<FileSystem> posix_file_system_with(DiskReserve& reserve);

}  // namespace spillway
