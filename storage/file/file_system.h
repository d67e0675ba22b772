#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spillway {

// An open file. Any thread may call it. Failures throw StorageError.
class File {
 public:
  virtual ~File() = default;

  // Fills `out`, unless the file ends first. Returns the number of bytes read.
  virtual std::size_t read(std::uint64_t offset, std::span<char> out) = 0;
  // Fills `out` if that takes no waiting for the disk. If not, starts the disk on it and says so.
  // It never throws: a failure counts as a no, and is left for `read` to meet.
  virtual bool read_if_cached(std::uint64_t offset, std::span<char> out) = 0;
  virtual void write(std::uint64_t offset, std::string_view bytes) = 0;
  // Makes the bytes and the size durable, but not the file's name.
  virtual void sync() = 0;
  // For a log: writes `bytes` and then at least `zeros` zeros, and makes them durable. All that is
  // before `offset` must be durable already, and the file must have only zeros from there on.
  virtual void append_durably(std::uint64_t offset, std::string_view bytes, std::size_t zeros) = 0;
  // Starts writing a range to the disk, so that a later sync has less to do. It promises nothing.
  virtual void write_back(std::uint64_t offset, std::uint64_t bytes) = 0;
  // Frees the page cache of a range that is on the disk and will not be read soon.
  virtual void forget(std::uint64_t offset, std::uint64_t bytes) = 0;
  // Takes disk space for a range, extending the file with zeros if need be.
  virtual void allocate(std::uint64_t offset, std::uint64_t bytes) = 0;
  virtual void truncate(std::uint64_t bytes) = 0;
  virtual std::uint64_t size() = 0;
  // Holds an exclusive lock until the file is closed. False if another holds it.
  virtual bool try_lock() = 0;
};

enum class OpenMode : std::uint8_t {
  kRead,       // Without read-ahead: callers ask for what they want.
  kUpdate,     // Created if missing.
  kReplace,    // Created, or emptied.
  kAnonymous,  // The path is a directory, and the file has no name in it.
};

// Every file that Spillway or its RocksDB touches goes through this, so that a test can replace it
// to inject faults. Any thread may call it. Failures throw StorageError.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual std::unique_ptr<File> open(const std::string& path, OpenMode mode) = 0;
  // Nothing if there is no such file or directory.
  virtual std::optional<std::uint64_t> size(const std::string& path) = 0;
  virtual std::vector<std::string> list(const std::string& directory) = 0;
  // Does nothing if it exists.
  virtual void create_directory(const std::string& path) = 0;
  // Makes the names in a directory durable.
  virtual void sync_directory(const std::string& path) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  virtual void link(const std::string& from, const std::string& to) = 0;
  // A file or an empty directory. Does nothing if it is missing.
  virtual void remove(const std::string& path) = 0;
  virtual std::uint64_t free_bytes(const std::string& directory) = 0;

  bool exists(const std::string& path) { return size(path).has_value(); }
};

FileSystem& posix_file_system();

}  // namespace spillway
