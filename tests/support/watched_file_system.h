#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>
#include <string>

#include "storage/file/file_system.h"

namespace spillway {

enum class FileOperation : std::uint8_t {
  kOpen,
  kRead,
  kWrite,
  kSync,
  kTruncate,
  kSyncDirectory,
  kRename,
  kLink,
  kRemove,
};

// The real file system, with a watcher that is called before each operation. It may block to force
// an interleaving, or throw StorageError to fail the operation. Syncs are only reported, which is
// quicker, and makes no difference while the machine stays up. A durable append is real, and is
// reported as a write before it and a sync after it.
class WatchedFileSystem final : public FileSystem {
 public:
  using Watcher = std::function<void(FileOperation, const std::string& path)>;

  // It is called on any thread.
  void watch(Watcher watcher);
  void pretend_nothing_is_cached() { nothing_cached_ = true; }
  void pretend_free_bytes(std::uint64_t bytes) { free_bytes_max_ = bytes; }

  std::unique_ptr<File> open(const std::string& path, OpenMode mode) override;
  std::optional<std::uint64_t> size(const std::string& path) override { return real_.size(path); }
  std::vector<std::string> list(const std::string& path) override { return real_.list(path); }
  void create_directory(const std::string& path) override { real_.create_directory(path); }
  void sync_directory(const std::string& path) override;
  void rename(const std::string& from, const std::string& to) override;
  void link(const std::string& from, const std::string& to) override;
  void remove(const std::string& path) override;
  std::uint64_t free_bytes(const std::string& directory) override;

 private:
  class WatchedFile;

  void report(FileOperation operation, const std::string& path);

  FileSystem& real_ = posix_file_system();
  std::atomic<bool> nothing_cached_ = false;
  std::mutex mutex_;
  std::shared_ptr<const Watcher> watcher_;
  std::atomic<std::uint64_t> free_bytes_max_ = std::numeric_limits<std::uint64_t>::max();
};

}  // namespace spillway
