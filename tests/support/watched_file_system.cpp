#include "support/watched_file_system.h"

#include <algorithm>
#include <utility>

#include "spillway/error.h"

namespace spillway {

class WatchedFileSystem::WatchedFile final : public File {
 public:
  WatchedFile(WatchedFileSystem& owner, std::string path, std::unique_ptr<File> real)
      : owner_(owner), path_(std::move(path)), real_(std::move(real)) {}

  std::size_t read(std::uint64_t offset, std::span<char> out) override {
    owner_.report(FileOperation::kRead, path_);
    return real_->read(offset, out);
  }
  bool read_if_cached(std::uint64_t offset, std::span<char> out) override {
    // What is not cached is reported by the read that follows.
    if (owner_.nothing_cached_ || !real_->read_if_cached(offset, out)) return false;
    try {
      owner_.report(FileOperation::kRead, path_);
      return true;
    } catch (const StorageError&) {
      return false;
    }
  }
  void write(std::uint64_t offset, std::string_view bytes) override {
    owner_.report(FileOperation::kWrite, path_);
    real_->write(offset, bytes);
  }
  void sync() override { owner_.report(FileOperation::kSync, path_); }
  void append_durably(std::uint64_t offset, std::string_view bytes, std::size_t zeros) override {
    owner_.report(FileOperation::kWrite, path_);
    real_->append_durably(offset, bytes, zeros);
    owner_.report(FileOperation::kSync, path_);
  }
  void write_back(std::uint64_t, std::uint64_t) override {}
  void forget(std::uint64_t offset, std::uint64_t bytes) override { real_->forget(offset, bytes); }
  void allocate(std::uint64_t offset, std::uint64_t bytes) override {
    real_->allocate(offset, bytes);
  }
  void truncate(std::uint64_t bytes) override {
    owner_.report(FileOperation::kTruncate, path_);
    real_->truncate(bytes);
  }
  std::uint64_t size() override { return real_->size(); }
  bool try_lock() override { return real_->try_lock(); }

 private:
  WatchedFileSystem& owner_;
  std::string path_;
  std::unique_ptr<File> real_;
};

void WatchedFileSystem::watch(Watcher watcher) {
  const std::lock_guard lock(mutex_);
  watcher_ = watcher ? std::make_shared<const Watcher>(std::move(watcher)) : nullptr;
}

std::unique_ptr<File> WatchedFileSystem::open(const std::string& path, OpenMode mode) {
  report(FileOperation::kOpen, path);
  return std::make_unique<WatchedFile>(*this, path, real_.open(path, mode));
}

void WatchedFileSystem::sync_directory(const std::string& path) {
  report(FileOperation::kSyncDirectory, path);
}

void WatchedFileSystem::rename(const std::string& from, const std::string& to) {
  report(FileOperation::kRename, to);
  real_.rename(from, to);
}

void WatchedFileSystem::link(const std::string& from, const std::string& to) {
  report(FileOperation::kLink, to);
  real_.link(from, to);
}

void WatchedFileSystem::remove(const std::string& path) {
  report(FileOperation::kRemove, path);
  real_.remove(path);
}

std::uint64_t WatchedFileSystem::free_bytes(const std::string& directory) {
  return std::min(real_.free_bytes(directory), free_bytes_max_.load());
}

void WatchedFileSystem::report(FileOperation operation, const std::string& path) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Watcher> watcher = watcher_;
  lock.unlock();
  if (watcher) (*watcher)(operation, path);
}

}  // namespace spillway
