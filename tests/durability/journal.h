#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "durability/disk.h"

namespace spillway {

// What users had been told at some moment. The first three are indexes into a list of states.
struct Promises {
  // The oldest that a power cut may leave, and the oldest that a kill may.
  std::size_t durable = 0;
  std::size_t acknowledged = 0;
  // The newest that either may leave.
  std::size_t sent = 0;
  // No data directory is being made, so one can be checked before a server has started on it.
  bool settled = false;
  bool dump_saved = false;
  // The newest that was reported as made, or 0.
  std::uint64_t backup = 0;
};

// One change to the disk.
struct Step {
  // What the test was having done, such as "import".
  std::string stage;
  std::string thread;
  std::string operation;
  // Its name without its folder, and with N for each number.
  std::string file;
  DiskChange change;
  // Just before it.
  Promises promises;
};

using Journal = std::vector<Step>;

// For each step, a text such as "rotation: sync temp-manifest". A sync that is not just the end of
// a write also says what its thread did before, which tells its callers apart.
std::vector<std::string> kinds_of_steps(const Journal& journal);

// The first step from `from` on that syncs the node, or else the last. Just before it, a power cut
// can undo the most.
std::size_t next_sync_of(NodeId node, const Journal& journal, std::size_t from);

// The disk just before a step.
Disk disk_before(std::size_t step, const Journal& journal, Disk start);

}  // namespace spillway
