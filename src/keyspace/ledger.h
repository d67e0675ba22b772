#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "keyspace/entry.h"
#include "keyspace/name_filter.h"
#include "keyspace/usage.h"
#include "storage/format.h"

namespace spillway {

struct KeyspaceStatistics {
  // Whether a key that was read existed.
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
  // Every lookup, and the reads from the store that they took.
  std::uint64_t lookups = 0;
  std::uint64_t fetched_keys = 0;
  std::uint64_t blocking_reads = 0;
  std::uint64_t expired_keys = 0;
  std::uint64_t expired_fields = 0;
  std::uint64_t spilled_keys = 0;
  // Read by other threads, and on the spot.
  std::uint64_t fetched_pages = 0;
  std::uint64_t pages_read_in_place = 0;
  std::uint64_t spilled_pages = 0;
};

// What all keyspaces of one server share. For the executor alone.
struct Ledger {
  // The commit that changes now go into.
  CommitNumber open_commit = 1;
  // The one that last changed the libraries of functions.
  CommitNumber libraries_commit = 0;
  Standing open_generation = Standing::kEvenGeneration;

  // Entries and their tables.
  std::size_t resident_bytes = 0;
  // Of those, what cannot spill before the next checkpoint, or before the one under way.
  std::size_t dirty_bytes = 0;
  std::size_t sealed_bytes = 0;
  // Keys and pages that replaying the open generation's log would have to read.
  std::size_t edited_keys = 0;
  // Pages that it would visit, of which those on a long walk count many times.
  std::size_t page_visits = 0;
  // Scheduled since the expirer last looked.
  std::size_t new_expiries = 0;
  // Read or built by commands on the spot, since memory was last made room in.
  std::size_t freshly_read_bytes = 0;

  // What commands may write early until the disk is next measured.
  std::uint64_t spare_disk_bytes = std::numeric_limits<std::uint64_t>::max();
  // Units that have edited, for the `save` rules.
  std::uint64_t changes = 0;
  // Rounds of spilling so far. Unlike the statistics, it is never reset.
  std::uint64_t spills = 0;

  // Every name that has spilled, and perhaps more. A keyspace knows if it can rely on that.
  NameFilter cold_names;
  UsageMeter usage;
  KeyspaceStatistics statistics;
};

}  // namespace spillway
