#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "durability/journal.h"
#include "storage/file/file_system.h"

namespace spillway {

// A Disk as the product sees it, with a journal from which each of its moments can be had again.
// Its paths start with "/simulated", which the real file system lacks, so a call that went round
// the interface would fail. Any thread may call.
class SimulatedFileSystem final : public FileSystem {
 public:
  explicit SimulatedFileSystem(Disk disk) : disk_(std::move(disk)) {}

  // Other threads go on meanwhile, and may promise too much.
  std::chrono::microseconds sync_time{};
  // If set, it is asked before each call, on any thread.
  std::function<bool(std::string_view operation)> fails;

  // These two go into the steps that follow.
  void enter(std::string stage);
  void promise(const Promises& promises);

  bool has_failed() const;
  bool has_step(const std::function<bool(const Step&)>& wanted) const;
  Disk disk() const;
  // It ends in a step that changes nothing.
  Journal journal() const;

  std::unique_ptr<File> open(const std::string& path, OpenMode mode) override;
  std::optional<std::uint64_t> size(const std::string& path) override;
  std::vector<std::string> list(const std::string& directory) override;
  void create_directory(const std::string& path) override;
  void sync_directory(const std::string& path) override;
  void rename(const std::string& from, const std::string& to) override;
  void link(const std::string& from, const std::string& to) override;
  void remove(const std::string& path) override;
  std::uint64_t free_bytes(const std::string& directory) override;

 private:
  class OpenFile;

  // Takes the lock for a call. If that is to fail, it makes the `damage` and throws.
  std::unique_lock<std::mutex> begin(const char* operation, const std::string& path,
                                     DiskChange damage = {});
  // The rest need the lock.
  void record(const char* operation, const std::string& path, DiskChange change);
  // Its directory is kNoNode too if that is missing.
  Naming find(const std::string& path) const;
  Naming find_existing(const std::string& path) const;
  Naming find_free(const std::string& path) const;

  mutable std::mutex mutex_;
  Disk disk_;
  Journal journal_;
  std::string stage_;
  Promises promises_;
  std::set<NodeId> locked_;
  bool failed_ = false;
};

}  // namespace spillway
