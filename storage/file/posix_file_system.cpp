#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "spillway/error.h"
#include "spillway/surplus.h"
#include "storage/file/direct_appender.h"
#include "storage/file/disk_reserve.h"
#include "storage/file/file_system.h"

namespace spillway {
namespace {

[[noreturn]] void fail(std::string_view operation, std::string_view path, int error = errno) {
  throw StorageError(
      fmt::format("cannot {} {}: {}", operation, path, std::generic_category().message(error)));
}

off_t to_offset(std::uint64_t bytes) { return static_cast<off_t>(bytes); }

// After a call that failed: whether it did so for want of room, and now has more.
bool made_room(DiskReserve* reserve, int error, std::uint64_t bytes = 0,
               DiskReserve::Need need = DiskReserve::Need::kVital) {
  const bool full = error == ENOSPC || error == EDQUOT;
  const bool released = full && reserve != nullptr && reserve->release(bytes, need);
  errno = error;
  return released;
}

class PosixFile final : public File {
 public:
  PosixFile(std::string path, int flags, DiskReserve* reserve = nullptr)
      : path_(std::move(path)), reserve_(reserve) {
    while ((descriptor_ = ::open(path_.c_str(), flags | O_CLOEXEC, 0640)) < 0) {
      if (!made_room(reserve_, errno)) fail("open", path_);
    }
  }
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;
  ~PosixFile() override { ::close(descriptor_); }

  std::size_t read(std::uint64_t offset, std::span<char> out) override {
    std::size_t done = 0;
    while (done < out.size()) {
      const ssize_t bytes = TEMP_FAILURE_RETRY(
          ::pread(descriptor_, out.data() + done, out.size() - done, to_offset(offset + done)));
      if (bytes < 0) fail("read", path_);
      if (bytes == 0) break;
      done += static_cast<std::size_t>(bytes);
    }
    return done;
  }

  bool read_if_cached(std::uint64_t offset, std::span<char> out) override {
    const iovec range{out.data(), out.size()};
    return ::preadv2(descriptor_, &range, 1, to_offset(offset), RWF_NOWAIT) == std::ssize(out);
  }

  void write(std::uint64_t offset, std::string_view bytes) override {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t written = TEMP_FAILURE_RETRY(::pwrite(
          descriptor_, bytes.data() + done, bytes.size() - done, to_offset(offset + done)));
      if (written >= 0) {
        done += static_cast<std::size_t>(written);
      } else if (!made_room(reserve_, errno, bytes.size() - done, need(offset + bytes.size()))) {
        fail("write", path_);
      }
    }
  }

  void sync() override {
    if (::fdatasync(descriptor_) != 0) fail("sync", path_);
  }

  void append_durably(std::uint64_t offset, std::string_view bytes, std::size_t zeros) override {
    if (!direct_) direct_.emplace(path_);
    if (!direct_->usable() || bytes.size() + zeros > DirectAppender::kBytesMax) {
      write(offset, bytes);
      return sync();
    }
    const int error = direct_->append(*this, offset, bytes, zeros);
    if (error != 0) fail("write", path_, error);
  }

  void sync_with_metadata() {
    if (::fsync(descriptor_) != 0) fail("sync", path_);
  }

  void write_back(std::uint64_t offset, std::uint64_t bytes) override {
    // Without a waiting flag this consumes no error, so the sync that follows still reports it.
    ::sync_file_range(descriptor_, to_offset(offset), to_offset(bytes), SYNC_FILE_RANGE_WRITE);
  }

  void forget(std::uint64_t offset, std::uint64_t bytes) override {
    ::posix_fadvise(descriptor_, to_offset(offset), to_offset(bytes), POSIX_FADV_DONTNEED);
  }

  void allocate(std::uint64_t offset, std::uint64_t bytes) override {
    while (const int error = ::posix_fallocate(descriptor_, to_offset(offset), to_offset(bytes))) {
      if (!made_room(reserve_, error, bytes)) fail("extend", path_, error);
    }
  }

  void truncate(std::uint64_t bytes) override {
    if (::ftruncate(descriptor_, to_offset(bytes)) != 0) fail("truncate", path_);
  }

  std::uint64_t size() override {
    struct stat status {};
    if (::fstat(descriptor_, &status) != 0) fail("examine", path_);
    return static_cast<std::uint64_t>(status.st_size);
  }

  bool try_lock() override {
    // Linux has two kinds, which ignore each other. RocksDB's own tools take the second.
    const bool writable = (::fcntl(descriptor_, F_GETFL) & O_ACCMODE) != O_RDONLY;
    const struct flock whole = {.l_type = static_cast<short>(writable ? F_WRLCK : F_RDLCK)};
    if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 &&
        ::fcntl(descriptor_, F_OFD_SETLK, &whole) == 0) {
      return true;
    }
    if (errno != EWOULDBLOCK) fail("lock", path_);
    return false;
  }

  void turn_off_read_ahead() const { ::posix_fadvise(descriptor_, 0, 0, POSIX_FADV_RANDOM); }

 private:
  // The log allocates before it writes. Of the other files that grow, only RocksDB's list of its
  // tables cannot wait for room.
  DiskReserve::Need need(std::uint64_t file_bytes) const {
    const bool vital =
        file_bytes <= 256 * kKiB || path_.find("/temp-MANIFEST-") != std::string::npos;
    return vital ? DiskReserve::Need::kVital : DiskReserve::Need::kBulk;
  }

  std::string path_;
  DiskReserve* reserve_;
  int descriptor_ = -1;
  std::optional<DirectAppender> direct_;
};

int open_flags(OpenMode mode) {
  switch (mode) {
    case OpenMode::kRead:
      return O_RDONLY;
    case OpenMode::kUpdate:
      return O_RDWR | O_CREAT;
    case OpenMode::kReplace:
      return O_RDWR | O_CREAT | O_TRUNC;
    case OpenMode::kAnonymous:
      return O_RDWR | O_TMPFILE;
  }
  halt("unknown open mode");
}

class PosixFileSystem final : public FileSystem {
 public:
  explicit PosixFileSystem(DiskReserve* reserve) : reserve_(reserve) {}

  std::unique_ptr<File> open(const std::string& path, OpenMode mode) override {
    auto file = std::make_unique<PosixFile>(path, open_flags(mode), reserve_);
    if (mode == OpenMode::kRead) file->turn_off_read_ahead();
    return file;
  }

  std::optional<std::uint64_t> size(const std::string& path) override {
    struct stat status {};
    if (::stat(path.c_str(), &status) == 0) return static_cast<std::uint64_t>(status.st_size);
    if (errno != ENOENT && errno != ENOTDIR) fail("examine", path);
    return std::nullopt;
  }

  std::vector<std::string> list(const std::string& directory) override {
    std::vector<std::string> names;
    try {
      for (const auto& entry : std::filesystem::directory_iterator(directory)) {
        names.push_back(entry.path().filename());
      }
    } catch (const std::filesystem::filesystem_error& error) {
      fail("list", directory, error.code().value());
    }
    return names;
  }

  void create_directory(const std::string& path) override {
    if (::mkdir(path.c_str(), 0750) != 0 && errno != EEXIST) fail("create", path);
  }

  void sync_directory(const std::string& path) override {
    PosixFile(path, O_RDONLY | O_DIRECTORY).sync_with_metadata();
  }

  void rename(const std::string& from, const std::string& to) override {
    while (::rename(from.c_str(), to.c_str()) != 0) {
      if (!made_room(reserve_, errno)) fail("rename", from);
    }
  }

  void link(const std::string& from, const std::string& to) override {
    while (::link(from.c_str(), to.c_str()) != 0) {
      if (!made_room(reserve_, errno)) fail("link", from);
    }
  }

  void remove(const std::string& path) override {
    if (std::remove(path.c_str()) != 0 && errno != ENOENT) fail("delete", path);
  }

  std::uint64_t free_bytes(const std::string& directory) override {
    struct statvfs status {};
    if (::statvfs(directory.c_str(), &status) != 0) fail("examine", directory);
    const std::uint64_t bytes = std::uint64_t{status.f_bavail} * status.f_frsize;
    if (reserve_ == nullptr) return bytes;
    // Once root has used the blocks that are kept for it, those that we free go to replace them.
    if (status.f_bavail > 0) root_blocks_ = status.f_bfree - status.f_bavail;
    const std::uint64_t owed_bytes = surplus(root_blocks_, status.f_bfree) * status.f_frsize;
    return surplus(reserve_->refill(bytes), owed_bytes);
  }

 private:
  DiskReserve* reserve_;
  std::atomic<std::uint64_t> root_blocks_ = 0;
};

}  // namespace

FileSystem& posix_file_system() {
  static PosixFileSystem files(nullptr);
  return files;
}

std::unique_ptr<FileSystem> posix_file_system_with(DiskReserve& reserve) {
  return std::make_unique<PosixFileSystem>(&reserve);
}

}  // namespace spillway
