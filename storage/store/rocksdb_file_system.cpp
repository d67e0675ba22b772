#include "storage/store/rocksdb_file_system.h"

#include <atomic>
#include <utility>

#include "spillway/byte_buffer.h"
#include "spillway/error.h"
#include "storage/file/file_appender.h"
#include "storage/file/whole_files.h"

namespace spillway {
namespace {

using rocksdb::FileOptions;
using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;
using rocksdb::Slice;

thread_local bool reads_are_vital = false;
thread_local OnMiss on_miss = OnMiss::kWait;

// No exception may pass through RocksDB.
template <typename Action>
IOStatus attempt(Action action) {
  try {
    action();
    return IOStatus::OK();
  } catch (const StorageError& error) {
    return IOStatus::IOError(error.what());
  }
}

IOStatus read_into(File& file, std::uint64_t offset, std::span<char> scratch, Slice* result) {
  *result = Slice();
  return attempt([&] { *result = Slice(scratch.data(), file.read(offset, scratch)); });
}

class SequentialFile final : public rocksdb::FSSequentialFile {
 public:
  explicit SequentialFile(std::unique_ptr<File> file) : file_(std::move(file)) {}

  IOStatus Read(std::size_t bytes, const IOOptions&, Slice* result, char* scratch,
                IODebugContext*) override {
    IOStatus status = read_into(*file_, offset_, {scratch, bytes}, result);
    offset_ += result->size();
    return status;
  }
  IOStatus Skip(std::uint64_t bytes) override {
    offset_ += bytes;
    return IOStatus::OK();
  }

 private:
  std::unique_ptr<File> file_;
  std::uint64_t offset_ = 0;
};

class RandomAccessFile final : public rocksdb::FSRandomAccessFile {
 public:
  explicit RandomAccessFile(std::unique_ptr<File> file) : file_(std::move(file)) {}

  IOStatus Read(std::uint64_t offset, std::size_t bytes, const IOOptions&, Slice* result,
                char* scratch, IODebugContext*) const override {
    // It must start on a page that the first read has not asked for.
    constexpr std::size_t kPageBytes = 4 * kKiB;
    constexpr std::size_t kReadOnBytes = 256 * kKiB;
    if (on_miss == OnMiss::kWait) {
      IOStatus status = read_into(*file_, offset, {scratch, bytes}, result);
      if (!status.ok() && reads_are_vital) halt(status.ToString());
      return status;
    }
    const bool cached = file_->read_if_cached(offset, {scratch, bytes});
    *result = Slice(scratch, cached ? bytes : 0);
    if (cached) return IOStatus::OK();
    if (on_miss == OnMiss::kFail) return IOStatus::Busy();
    ByteBuffer unused;
    file_->read_if_cached(offset + bytes + kPageBytes, unused.room(kReadOnBytes));
    return read_into(*file_, offset, {scratch, bytes}, result);
  }

 private:
  std::unique_ptr<File> file_;
};

IOStatus noting_failure(std::atomic<bool>* failed, IOStatus status) {
  if (!status.ok() && failed != nullptr) *failed = true;
  return status;
}

class WritableFile final : public rocksdb::FSWritableFile {
 public:
  explicit WritableFile(std::unique_ptr<File> file) : file_(std::move(file)) {}

  using FSWritableFile::Append;
  IOStatus Append(const Slice& data, const IOOptions&, IODebugContext*) override {
    return attempt([&] { file_.append(data.ToStringView()); });
  }
  IOStatus Sync(const IOOptions&, IODebugContext*) override {
    return attempt([&] { file_.sync(); });
  }
  IOStatus Flush(const IOOptions&, IODebugContext*) override { return IOStatus::OK(); }
  IOStatus Close(const IOOptions&, IODebugContext*) override { return IOStatus::OK(); }
  std::uint64_t GetFileSize(const IOOptions&, IODebugContext*) override { return file_.size(); }

 private:
  FileAppender file_;
};

// RocksDB cannot open a MANIFEST whose end is torn, so each sync replaces the file whole. Each
// change to it ends in a sync.
class ManifestWriter final : public rocksdb::FSWritableFile {
 public:
  ManifestWriter(FileSystem& files, std::string directory, std::string name,
                 std::atomic<bool>& failed)
      : files_(files), directory_(std::move(directory)), name_(std::move(name)), failed_(failed) {}

  using FSWritableFile::Append;
  IOStatus Append(const Slice& data, const IOOptions&, IODebugContext*) override {
    contents_ += data.ToStringView();
    return IOStatus::OK();
  }
  IOStatus Sync(const IOOptions&, IODebugContext*) override {
    return noting_failure(
        &failed_, attempt([&] { replace_small_file(files_, directory_, name_, contents_); }));
  }
  IOStatus Flush(const IOOptions&, IODebugContext*) override { return IOStatus::OK(); }
  IOStatus Close(const IOOptions&, IODebugContext*) override { return IOStatus::OK(); }
  std::uint64_t GetFileSize(const IOOptions&, IODebugContext*) override { return contents_.size(); }

 private:
  FileSystem& files_;
  const std::string directory_;
  const std::string name_;
  std::atomic<bool>& failed_;
  std::string contents_;
};

class Directory final : public rocksdb::FSDirectory {
 public:
  Directory(FileSystem& files, std::string path, std::atomic<bool>* failed)
      : files_(files), path_(std::move(path)), failed_(failed) {}

  IOStatus Fsync(const IOOptions&, IODebugContext*) override {
    return noting_failure(failed_, attempt([&] { files_.sync_directory(path_); }));
  }
  IOStatus Close(const IOOptions&, IODebugContext*) override { return IOStatus::OK(); }

 private:
  FileSystem& files_;
  std::string path_;
  std::atomic<bool>* failed_;
};

struct Lock final : rocksdb::FileLock {
  std::unique_ptr<File> file;
};

// What is not overridden, such as making a path absolute, touches no file.
class AdaptedFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  AdaptedFileSystem(spillway::FileSystem& files, std::string store_path)
      : FileSystemWrapper(rocksdb::FileSystem::Default()),
        files_(files),
        store_path_(std::move(store_path)) {}

  const char* Name() const override { return "Spillway"; }

  IOStatus NewSequentialFile(const std::string& path, const FileOptions&,
                             std::unique_ptr<rocksdb::FSSequentialFile>* result,
                             IODebugContext*) override {
    return attempt(
        [&] { *result = std::make_unique<SequentialFile>(files_.open(path, OpenMode::kRead)); });
  }
  IOStatus NewRandomAccessFile(const std::string& path, const FileOptions&,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                               IODebugContext*) override {
    return attempt(
        [&] { *result = std::make_unique<RandomAccessFile>(files_.open(path, OpenMode::kRead)); });
  }
  IOStatus NewWritableFile(const std::string& path, const FileOptions&,
                           std::unique_ptr<rocksdb::FSWritableFile>* result,
                           IODebugContext*) override {
    if (!is_manifest(path)) return open_writable(path, OpenMode::kReplace, result);
    *result =
        std::make_unique<ManifestWriter>(files_, store_path_, name_of(path), manifest_failed_);
    return IOStatus::OK();
  }
  IOStatus ReopenWritableFile(const std::string& path, const FileOptions&,
                              std::unique_ptr<rocksdb::FSWritableFile>* result,
                              IODebugContext*) override {
    return open_writable(path, OpenMode::kUpdate, result);
  }
  IOStatus NewDirectory(const std::string& path, const IOOptions&,
                        std::unique_ptr<rocksdb::FSDirectory>* result, IODebugContext*) override {
    *result = std::make_unique<Directory>(files_, path,
                                          path == store_path_ ? &manifest_failed_ : nullptr);
    return IOStatus::OK();
  }

  IOStatus FileExists(const std::string& path, const IOOptions&, IODebugContext*) override {
    bool exists = false;
    const IOStatus status = attempt([&] { exists = files_.exists(path); });
    return exists || !status.ok() ? status : IOStatus::NotFound(path);
  }
  IOStatus GetFileSize(const std::string& path, const IOOptions&, std::uint64_t* bytes,
                       IODebugContext*) override {
    std::optional<std::uint64_t> size;
    const IOStatus status = attempt([&] { size = files_.size(path); });
    *bytes = size.value_or(0);
    return size || !status.ok() ? status : IOStatus::PathNotFound(path);
  }
  IOStatus GetChildren(const std::string& path, const IOOptions&, std::vector<std::string>* names,
                       IODebugContext*) override {
    return attempt([&] { *names = files_.list(path); });
  }
  IOStatus GetChildrenFileAttributes(const std::string& path, const IOOptions& options,
                                     std::vector<rocksdb::FileAttributes>* files,
                                     IODebugContext* debug) override {
    // NOLINTNEXTLINE(bugprone-parent-virtual-call): the wrapper's own would go round `files_`.
    return rocksdb::FileSystem::GetChildrenFileAttributes(path, options, files, debug);
  }
  IOStatus CreateDirIfMissing(const std::string& path, const IOOptions&, IODebugContext*) override {
    return attempt([&] { files_.create_directory(path); });
  }
  IOStatus CreateDir(const std::string& path, const IOOptions&, IODebugContext*) override {
    return attempt([&] { files_.create_directory(path); });
  }
  IOStatus DeleteDir(const std::string& path, const IOOptions&, IODebugContext*) override {
    return attempt([&] { files_.remove(path); });
  }
  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions&,
                      IODebugContext*) override {
    return attempt([&] { files_.rename(from, to); });
  }
  IOStatus LinkFile(const std::string& from, const std::string& to, const IOOptions&,
                    IODebugContext*) override {
    return attempt([&] { files_.link(from, to); });
  }

  IOStatus LockFile(const std::string& path, const IOOptions&, rocksdb::FileLock** result,
                    IODebugContext*) override {
    *result = nullptr;
    return attempt([&] {
      auto lock = std::make_unique<Lock>();
      lock->file = files_.open(path, OpenMode::kUpdate);
      if (!lock->file->try_lock()) throw StorageError(path + " is held by another program");
      *result = lock.release();
    });
  }
  IOStatus UnlockFile(rocksdb::FileLock* lock, const IOOptions&, IODebugContext*) override {
    delete lock;
    return IOStatus::OK();
  }

  // When a new MANIFEST or its name fails in an ingestion, RocksDB deletes the new files although
  // the MANIFEST on disk may name them already, and the store would never open again.
  IOStatus DeleteFile(const std::string& path, const IOOptions&, IODebugContext*) override {
    if (manifest_failed_) return IOStatus::IOError("keeping " + path + " after a failed MANIFEST");
    return attempt([&] {
      // It also takes the one in use for obsolete, after a failure to name the next.
      if (is_manifest(path) &&
          read_small_file(files_, store_path_ + "/CURRENT") == name_of(path) + "\n") {
        throw StorageError("keeping " + path + ", which CURRENT names");
      }
      files_.remove(path);
    });
  }

 private:
  static std::string name_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }
  bool is_manifest(const std::string& path) const {
    return path == store_path_ + "/" + name_of(path) && name_of(path).starts_with("MANIFEST-");
  }

  IOStatus open_writable(const std::string& path, OpenMode mode,
                         std::unique_ptr<rocksdb::FSWritableFile>* result) {
    return attempt([&] { *result = std::make_unique<WritableFile>(files_.open(path, mode)); });
  }

  spillway::FileSystem& files_;
  const std::string store_path_;
  std::atomic<bool> manifest_failed_ = false;
};

}  // namespace

VitalReads::VitalReads() { reads_are_vital = true; }
VitalReads::~VitalReads() { reads_are_vital = false; }

TableReads::TableReads(OnMiss action) { on_miss = action; }
TableReads::~TableReads() { on_miss = OnMiss::kWait; }

std::shared_ptr<rocksdb::FileSystem> adapt_for_rocksdb(FileSystem& files, std::string store_path) {
  return std::make_shared<AdaptedFileSystem>(files, std::move(store_path));
}

}  // namespace spillway
