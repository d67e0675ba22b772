#include "durability/simulated_file_system.h"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <thread>

#include "spillway/byte_buffer.h"
#include "spillway/error.h"

namespace spillway {
namespace {

using Kind = DiskChange::Kind;

[[noreturn]] void refuse(const std::string& path, std::string_view cause) {
  throw StorageError(fmt::format("{}: {}", path, cause));
}

std::string thread_name() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name.data();
}

std::string kind_of_file(const std::string& path) {
  std::filesystem::path plain = std::filesystem::path(path).lexically_normal();
  const std::string name = (plain.has_filename() ? plain : plain.parent_path()).filename();
  // These have random letters in their names.
  if (name.starts_with("spillway.pinned-")) return "spillway.pinned-N";
  if (name.find("_s") != std::string::npos && name.find(".sst") != std::string::npos) {
    return name.ends_with(".tmp") ? "N_N.sst.tmp" : "N_N.sst";
  }
  std::string kind;
  for (const char letter : name) {
    const bool digit = std::isdigit(static_cast<unsigned char>(letter)) != 0;
    if (!digit || !kind.ends_with('N')) kind += digit ? 'N' : letter;
  }
  return kind;
}

}  // namespace

class SimulatedFileSystem::OpenFile final : public File {
 public:
  OpenFile(SimulatedFileSystem& files, std::string path, NodeId node)
      : files_(files), path_(std::move(path)), node_(node) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() override {
    const std::lock_guard lock(files_.mutex_);
    if (holds_lock_) files_.locked_.erase(node_);
  }

  std::size_t read(std::uint64_t offset, std::span<char> out) override {
    const auto lock = files_.begin("read", path_);
    return copy(offset, out);
  }
  bool read_if_cached(std::uint64_t offset, std::span<char> out) override {
    const std::lock_guard lock(files_.mutex_);
    return offset % 2 == 0 && copy(offset, out) == out.size();
  }
  void write(std::uint64_t offset, std::string_view bytes) override {
    const auto lock = files_.begin(
        "write", path_, {Kind::kWrite, node_, offset, std::string(bytes, 0, bytes.size() / 2)});
    files_.record("write", path_, {Kind::kWrite, node_, offset, std::string(bytes)});
  }
  void sync() override { sync_from(0, "sync"); }
  void append_durably(std::uint64_t offset, std::string_view bytes, std::size_t zeros) override {
    allocate(offset, bytes.size() + zeros);
    write(offset, bytes);
    sync_from(offset, "sync-append");
  }
  void write_back(std::uint64_t /*offset*/, std::uint64_t /*bytes*/) override {}
  void forget(std::uint64_t offset, std::uint64_t bytes) override {
    const std::lock_guard lock(files_.mutex_);
    if (offset == 0 && bytes >= contents().size) {
      files_.record("forget", path_, {Kind::kForget, node_});
    }
  }
  void allocate(std::uint64_t offset, std::uint64_t bytes) override {
    if (std::unique_lock lock(files_.mutex_); offset + bytes <= contents().size) return;
    const auto lock = files_.begin("allocate", path_);
    files_.record("allocate", path_, {Kind::kResize, node_, offset + bytes});
  }
  void truncate(std::uint64_t bytes) override {
    const auto lock = files_.begin("truncate", path_);
    files_.record("truncate", path_, {Kind::kResize, node_, bytes});
  }
  std::uint64_t size() override {
    const auto lock = files_.begin("examine", path_);
    return contents().size;
  }
  bool try_lock() override {
    const auto lock = files_.begin("lock", path_);
    return holds_lock_ = holds_lock_ || files_.locked_.insert(node_).second;
  }

 private:
  const Disk::Contents& contents() const { return files_.disk_.cached(node_); }
  std::size_t copy(std::uint64_t offset, std::span<char> out) const {
    const Disk::Contents& file = contents();
    out = out.first(std::min(out.size(), file.size - std::min(file.size, offset)));
    const std::size_t stored =
        file.bytes.copy(out.data(), out.size(), std::min(file.bytes.size(), offset));
    std::fill_n(out.data() + stored, out.size() - stored, '\0');
    return out.size();
  }
  void sync_from(std::uint64_t offset, const char* operation) {
    std::this_thread::sleep_for(files_.sync_time);
    const auto lock = files_.begin(operation, path_, {Kind::kFailedSync, node_});
    files_.record(operation, path_, {Kind::kSync, node_, offset});
  }

  SimulatedFileSystem& files_;
  const std::string path_;
  const NodeId node_;
  bool holds_lock_ = false;
};

void SimulatedFileSystem::enter(std::string stage) {
  const std::lock_guard lock(mutex_);
  stage_ = std::move(stage);
}

void SimulatedFileSystem::promise(const Promises& promises) {
  const std::lock_guard lock(mutex_);
  promises_ = promises;
}

bool SimulatedFileSystem::has_failed() const {
  const std::lock_guard lock(mutex_);
  return failed_;
}

bool SimulatedFileSystem::has_step(const std::function<bool(const Step&)>& wanted) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(journal_, wanted);
}

Disk SimulatedFileSystem::disk() const {
  const std::lock_guard lock(mutex_);
  return disk_;
}

Journal SimulatedFileSystem::journal() const {
  const std::lock_guard lock(mutex_);
  Journal journal = journal_;
  journal.push_back({.stage = stage_, .operation = "end", .promises = promises_});
  return journal;
}

std::unique_ptr<File> SimulatedFileSystem::open(const std::string& path, OpenMode mode) {
  const auto lock = begin("open", path);
  Naming name = find(path);
  if (mode == OpenMode::kAnonymous) {
    const std::string label = path + "/unnamed";
    name.node = disk_.next_node();
    record("create", label, {Kind::kNewFile});
    return std::make_unique<OpenFile>(*this, label, name.node);
  }
  if (name.node == kNoNode) {
    if (mode == OpenMode::kRead || name.directory == kNoNode) refuse(path, "no such file");
    name.node = disk_.next_node();
    record("create", path, {.kind = Kind::kNewFile, .namings = {name}});
  } else if (disk_.is_directory(name.node)) {
    refuse(path, "is a directory");
  } else if (mode == OpenMode::kReplace) {
    record("truncate", path, {Kind::kResize, name.node, 0});
  }
  return std::make_unique<OpenFile>(*this, path, name.node);
}

std::optional<std::uint64_t> SimulatedFileSystem::size(const std::string& path) {
  const auto lock = begin("examine", path);
  const NodeId node = find(path).node;
  if (node == kNoNode || (path.ends_with("/.") && !disk_.is_directory(node))) return std::nullopt;
  return disk_.cached(node).size;
}

std::vector<std::string> SimulatedFileSystem::list(const std::string& directory) {
  const auto lock = begin("list", directory);
  std::vector<std::string> names;
  for (const auto& [name, node] : disk_.cached(find_existing(directory).node).names) {
    names.push_back(name);
  }
  return names;
}

void SimulatedFileSystem::create_directory(const std::string& path) {
  const auto lock = begin("create", path);
  if (find(path).node != kNoNode) return;
  Naming name = find_free(path);
  name.node = disk_.next_node();
  record("create", path, {.kind = Kind::kNewDirectory, .namings = {name}});
}

void SimulatedFileSystem::sync_directory(const std::string& path) {
  std::this_thread::sleep_for(sync_time);
  const auto lock = begin("sync-directory", path);
  record("sync-directory", path, {Kind::kSync, find_existing(path).node});
}

void SimulatedFileSystem::rename(const std::string& from, const std::string& to) {
  const auto lock = begin("rename", to);
  Naming source = find_existing(from);
  Naming target = find(to);
  if (target.directory == kNoNode) refuse(to, "no such directory");
  if (target.node != kNoNode && !disk_.cached(target.node).names.empty()) refuse(to, "not empty");
  target.node = std::exchange(source.node, kNoNode);
  record("rename-to", to, {.kind = Kind::kNames, .namings = {source, target}});
}

void SimulatedFileSystem::link(const std::string& from, const std::string& to) {
  const auto lock = begin("link", to);
  Naming target = find_free(to);
  target.node = find_existing(from).node;
  record("link-as", to, {.kind = Kind::kNames, .namings = {target}});
}

void SimulatedFileSystem::remove(const std::string& path) {
  const auto lock = begin("remove", path);
  Naming name = find(path);
  if (name.node == kNoNode) return;
  if (!disk_.cached(std::exchange(name.node, kNoNode)).names.empty()) refuse(path, "not empty");
  record("remove", path, {.kind = Kind::kNames, .namings = {name}});
}

std::uint64_t SimulatedFileSystem::free_bytes(const std::string& directory) {
  const auto lock = begin("examine", directory);
  return 100 * kGiB;
}

std::unique_lock<std::mutex> SimulatedFileSystem::begin(const char* operation,
                                                        const std::string& path,
                                                        DiskChange damage) {
  const bool failing = fails && fails(operation);
  std::unique_lock lock(mutex_);
  if (!failing) return lock;
  failed_ = true;
  record("fail", path, std::move(damage));
  refuse(path, fmt::format("the test fails this {}", operation));
}

void SimulatedFileSystem::record(const char* operation, const std::string& path,
                                 DiskChange change) {
  disk_.apply(change);
  journal_.push_back(
      {stage_, thread_name(), operation, kind_of_file(path), std::move(change), promises_});
}

Naming SimulatedFileSystem::find(const std::string& path) const {
  constexpr std::string_view kTop = "/simulated";
  if (!path.starts_with(kTop)) refuse(path, "is not on the simulated disk");
  std::vector<Naming> way = {{.node = kRootNode}};
  for (std::size_t start = kTop.size() + 1, end = 0; start < path.size(); start = end + 1) {
    end = std::min(path.find('/', start), path.size());
    Naming next{way.back().node, path.substr(start, end - start)};
    if (next.name.empty() || next.name == ".") continue;
    if (next.directory == kNoNode) return next;
    if (next.name == "..") {
      way.pop_back();
      continue;
    }
    const auto& names = disk_.cached(next.directory).names;
    if (const auto found = names.find(next.name); found != names.end()) next.node = found->second;
    way.push_back(std::move(next));
  }
  return way.back();
}

Naming SimulatedFileSystem::find_existing(const std::string& path) const {
  Naming name = find(path);
  if (name.node == kNoNode) refuse(path, "no such file");
  return name;
}

Naming SimulatedFileSystem::find_free(const std::string& path) const {
  Naming name = find(path);
  if (name.directory == kNoNode) refuse(path, "no such directory");
  if (name.node != kNoNode) refuse(path, "exists");
  return name;
}

}  // namespace spillway
