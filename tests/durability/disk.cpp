#include "durability/disk.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <utility>

#include "support/temp_directory.h"

namespace spillway {
namespace {

using Kind = DiskChange::Kind;

constexpr std::uint64_t kSectorBytes = 512;

// Changes to one name reach the disk in order. Those to different names need not.
class NameSet {
 public:
  void add(const std::vector<Naming>& namings) {
    for (const Naming& naming : namings) names_.emplace(naming.directory, naming.name);
  }
  bool meets(const std::vector<Naming>& namings) const {
    return std::ranges::any_of(namings, [&](const Naming& naming) {
      return names_.contains({naming.directory, naming.name});
    });
  }

 private:
  std::set<std::pair<NodeId, std::string>> names_;
};

void set_name(Disk::Contents& directory, const Naming& naming) {
  directory.names.erase(naming.name);
  if (naming.node != kNoNode) directory.names.emplace(naming.name, naming.node);
}

void resize(Disk::Contents& file, std::uint64_t size) {
  file.size = size;
  if (file.bytes.size() > size) file.bytes.resize(size);
}

void put(Disk::Contents& file, std::uint64_t offset, std::string_view bytes) {
  file.bytes.resize(std::max(file.bytes.size(), offset + bytes.size()));
  bytes.copy(file.bytes.data() + offset, bytes.size());
}

void change_file(Disk::Contents& file, const DiskChange& change) {
  if (change.kind == Kind::kResize) return resize(file, change.offset);
  put(file, change.offset, change.bytes);
  file.size = std::max<std::uint64_t>(file.size, file.bytes.size());
}

// Takes each sector that a change touched to the disk, whole, if it `lands`.
template <typename Lands>
void write_sectors(const DiskChange& change, const Disk::Contents& from, Disk::Contents& to,
                   Lands lands) {
  const std::uint64_t end = std::min(change.offset + change.bytes.size(), from.bytes.size());
  for (std::uint64_t at = change.offset / kSectorBytes * kSectorBytes; at < end;
       at += kSectorBytes) {
    if (lands()) put(to, at, std::string_view(from.bytes).substr(at, kSectorBytes));
  }
}

}  // namespace

void Disk::apply(const DiskChange& change) {
  switch (change.kind) {
    case Kind::kNewFile:
    case Kind::kNewDirectory:
      nodes_.push_back(std::make_shared<Node>(Node{change.kind == Kind::kNewDirectory}));
      [[fallthrough]];
    case Kind::kNames:
      for (const Naming& naming : change.namings) set_name(edit(naming.directory).cached, naming);
      if (!change.namings.empty()) unsynced_namings_.push_back(change.namings);
      break;
    case Kind::kWrite:
    case Kind::kResize:
      change_file(edit(change.node).cached, change);
      edit(change.node).unsynced.push_back(change);
      break;
    case Kind::kSync:
      is_directory(change.node) ? sync_directory(change.node)
                                : sync_file(change.node, change.offset);
      break;
    case Kind::kFailedSync:
      edit(change.node).misleading = true;
      std::erase_if(edit(change.node).unsynced,
                    [](const DiskChange& lost) { return lost.kind == Kind::kWrite; });
      break;
    case Kind::kForget:
      if (Node& node = edit(change.node); node.misleading && node.unsynced.empty()) {
        node.cached.bytes = node.durable.bytes;
        node.misleading = false;
      }
      break;
    case Kind::kNone:
      break;
  }
}

void Disk::sync_everything() {
  for (NodeId node = 0; node < nodes_.size(); ++node) apply({.kind = Kind::kSync, .node = node});
}

void Disk::lose_power(FastRandom& random) {
  lose_bytes(random);
  lose_names(random);
}

void Disk::copy_out(const std::string& path, NodeId node) const {
  if (!is_directory(node)) {
    write_file(path, cached(node).bytes);
    return std::filesystem::resize_file(path, cached(node).size);
  }
  std::filesystem::create_directory(path);
  const std::string prefix = path + "/";
  for (const auto& [name, child] : cached(node).names) copy_out(prefix + name, child);
}

Disk::Node& Disk::edit(NodeId node) {
  if (nodes_[node].use_count() > 1) nodes_[node] = std::make_shared<Node>(*nodes_[node]);
  return *nodes_[node];
}

void Disk::sync_file(NodeId node, std::uint64_t from) {
  Node& file = edit(node);
  const auto covered = [from](const DiskChange& change) { return change.offset >= from; };
  for (const DiskChange& change : file.unsynced) {
    if (!covered(change)) continue;
    if (change.kind == Kind::kResize) resize(file.durable, change.offset);
    write_sectors(change, file.cached, file.durable, [] { return true; });
  }
  resize(file.durable, file.cached.size);
  std::erase_if(file.unsynced, covered);
}

// A move to or from this directory takes along what was done before to its other name.
void Disk::sync_directory(NodeId directory) {
  NameSet synced_names;
  std::vector<bool> synced(unsynced_namings_.size());
  for (std::size_t index = synced.size(); index-- > 0;) {
    const std::vector<Naming>& namings = unsynced_namings_[index];
    synced[index] = std::ranges::count(namings, directory, &Naming::directory) > 0 ||
                    synced_names.meets(namings);
    if (synced[index]) synced_names.add(namings);
  }
  std::size_t index = 0;
  for (std::vector<Naming>& namings : std::exchange(unsynced_namings_, {})) {
    synced[index++] ? make_durable(namings) : unsynced_namings_.push_back(std::move(namings));
  }
}

void Disk::make_durable(const std::vector<Naming>& namings) {
  for (const Naming& naming : namings) set_name(edit(naming.directory).durable, naming);
}

void Disk::lose_bytes(FastRandom& random) {
  for (NodeId node = 0; node < nodes_.size(); ++node) {
    if (nodes_[node]->unsynced.empty() && !nodes_[node]->misleading) continue;
    constexpr std::array<std::uint64_t, 5> kEighthsKept = {0, 4, 4, 7, 8};
    const std::uint64_t eighths = kEighthsKept[random.below(kEighthsKept.size())];
    const auto lands = [&] { return random.below(8) < eighths; };

    Node& file = edit(node);
    Contents written = file.durable;
    std::uint64_t size = file.durable.size;
    for (const DiskChange& change : std::exchange(file.unsynced, {})) {
      change_file(written, change);
      write_sectors(change, written, file.durable, lands);
      if (!lands()) continue;
      if (change.kind == Kind::kResize) resize(file.durable, change.offset);
      const bool torn = written.size > size && !lands();
      size = torn ? size + random.below(written.size - size) : written.size;
    }
    resize(file.durable, size);
    file.cached = file.durable;
    file.misleading = false;
  }
}

void Disk::lose_names(FastRandom& random) {
  enum class Loss : std::uint8_t { kAll, kHalf, kOne, kNone, kCount };
  const auto loss = static_cast<Loss>(random.below(static_cast<std::uint64_t>(Loss::kCount)));
  const std::vector<std::vector<Naming>> unsynced = std::exchange(unsynced_namings_, {});
  const std::size_t the_one = random.below(unsynced.size());
  NameSet stuck;
  for (std::size_t index = 0; index < unsynced.size(); ++index) {
    const bool lost = loss == Loss::kAll || (loss == Loss::kHalf && random.below(2) == 0) ||
                      (loss == Loss::kOne && index == the_one) || stuck.meets(unsynced[index]);
    lost ? stuck.add(unsynced[index]) : make_durable(unsynced[index]);
  }
  for (const std::vector<Naming>& namings : unsynced) {
    for (const Naming& naming : namings) {
      Node& directory = edit(naming.directory);
      directory.cached = directory.durable;
    }
  }
}

}  // namespace spillway
