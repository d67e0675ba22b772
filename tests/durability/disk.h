#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "spillway/fast_random.h"

namespace spillway {

// A file or a directory, whatever names it has. They count from the root on.
using NodeId = std::size_t;
constexpr NodeId kRootNode = 0;
constexpr NodeId kNoNode = SIZE_MAX;

// That a name in a directory leads to a node, or to none.
struct Naming {
  NodeId directory = kRootNode;
  std::string name;
  NodeId node = kNoNode;
};

struct DiskChange {
  enum class Kind : std::uint8_t {
    kNone,
    kNewFile,
    kNewDirectory,
    kNames,
    kWrite,
    kResize,
    // Of a directory, or of what was changed in a file from `offset` on.
    kSync,
    // As on Linux: the bytes stay in the cache, and no later sync writes them.
    kFailedSync,
    // Reads see the disk again.
    kForget,
  };

  Kind kind = Kind::kNone;
  NodeId node = kNoNode;
  // Where a write starts, or the new size.
  std::uint64_t offset = 0;
  std::string bytes;
  // They reach the disk together or not at all.
  std::vector<Naming> namings;
};

// A disk and the kernel's cache of it, as a value that is cheap to copy. It promises no more than
// docs/durability.md assumes.
class Disk {
 public:
  struct Contents {
    // Zeros follow, up to the size.
    std::string bytes;
    std::uint64_t size = 0;
    std::map<std::string, NodeId> names;
  };

  Disk() { apply({.kind = DiskChange::Kind::kNewDirectory}); }

  NodeId next_node() const { return nodes_.size(); }
  bool is_directory(NodeId node) const { return nodes_[node]->directory; }
  const Contents& cached(NodeId node) const { return nodes_[node]->cached; }

  void apply(const DiskChange& change);
  void sync_everything();
  // Leaves what was synced, and a random part of the rest.
  void lose_power(FastRandom& random);

  // Writes what reads would see to a new folder of the real file system.
  void copy_out(const std::string& path, NodeId node = kRootNode) const;

 private:
  struct Node {
    bool directory = false;
    Contents cached;
    Contents durable;
    std::vector<DiskChange> unsynced;
    // The cache holds what a failed sync has dropped.
    bool misleading = false;
  };

  Node& edit(NodeId node);
  void sync_file(NodeId node, std::uint64_t from);
  void sync_directory(NodeId directory);
  void make_durable(const std::vector<Naming>& namings);
  void lose_bytes(FastRandom& random);
  void lose_names(FastRandom& random);

  // Copies share a node until one of them changes it.
  std::vector<std::shared_ptr<Node>> nodes_;
  std::vector<std::vector<Naming>> unsynced_namings_;
};

}  // namespace spillway
