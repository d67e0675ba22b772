#include "storage/file/disk_reserve.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "spillway/error.h"

namespace spillway {

bool DiskReserve::release(std::uint64_t bytes, Need need) {
  constexpr std::uint64_t kStepBytesMin = 256 * kKiB;
  const std::uint64_t kept = need == Need::kBulk ? kBytes / 2 : 0;
  const std::lock_guard lock(mutex_);
  const std::uint64_t size = posix_file_system().size(path_).value_or(0);
  if (size <= kept) return false;
  const std::uint64_t step = std::min(size - kept, std::max(bytes, kStepBytesMin));
  posix_file_system().open(path_, OpenMode::kUpdate)->truncate(size - step);
  return true;
}

std::uint64_t DiskReserve::refill(std::uint64_t free_bytes) {
  // The write that room has just been released for must still find it.
  constexpr std::uint64_t kLeftBytes = 8 * kMiB;
  const std::lock_guard lock(mutex_);
  const std::uint64_t size = posix_file_system().size(path_).value_or(0);
  try {
    if (size < kBytes && free_bytes > kLeftBytes) {
      posix_file_system()
          .open(path_, OpenMode::kUpdate)
          ->allocate(size, std::min(kBytes - size, free_bytes - kLeftBytes));
    }
  } catch (const StorageError& error) {
    // Another has been quicker, or a quota keeps the free bytes from us.
    if (std::exchange(last_failure_, error.what()) != last_failure_) {
      spdlog::warn("The disk counts as short of room: {}", last_failure_);
    }
    return size;
  }
  return size + free_bytes;
}

}  // namespace spillway
