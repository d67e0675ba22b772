#pragma once

#include "spillway/error.h"
#include "storage/file/file_system.h"

namespace spillway {

// Refuses every change. A Store on it is opened for reading alone.
class ReadOnlyFileSystem final : public FileSystem {
 public:
  explicit ReadOnlyFileSystem(FileSystem& files) : files_(files) {}

  std::unique_ptr<File> open(const std::string& path, OpenMode mode) override {
    if (mode != OpenMode::kRead) refuse(path);
    return files_.open(path, mode);
  }
  std::optional<std::uint64_t> size(const std::string& path) override { return files_.size(path); }
  std::vector<std::string> list(const std::string& directory) override {
    return files_.list(directory);
  }
  std::uint64_t free_bytes(const std::string& directory) override {
    return files_.free_bytes(directory);
  }
  void sync_directory(const std::string& /*path*/) override {}

  void create_directory(const std::string& path) override { refuse(path); }
  void rename(const std::string& from, const std::string& /*to*/) override { refuse(from); }
  void link(const std::string& /*from*/, const std::string& to) override { refuse(to); }
  void remove(const std::string& path) override { refuse(path); }

 private:
  [[noreturn]] static void refuse(const std::string& path) {
    throw StorageError("cannot change " + path + ": it is only being read");
  }

  FileSystem& files_;
};

}  // namespace spillway
