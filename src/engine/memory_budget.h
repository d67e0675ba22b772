#pragma once

#include <cstddef>
#include <cstdint>

#include "keyspace/allocator.h"
#include "keyspace/databases.h"
#include "spillway/clock.h"

namespace spillway {

// `maxmemory`, or for 0 half of what the machine or the container has.
std::size_t resolve_maxmemory(std::uint64_t setting);

// Keeps the whole process within `maxmemory`. Buffers and RocksDB take what they need within their
// own bounds; this measures that, and leaves the rest to the hot set. For the executor alone.
class MemoryBudget {
 public:
  // Below this, the program and its buffers leave the hot set too little.
  static constexpr std::size_t kTotalBytesMin = 64 * kMiB;
  static constexpr std::size_t kCacheBytesMin = 2 * kMiB;

  MemoryBudget(Databases& databases, Store& store, std::uint64_t maxmemory_setting);

  void set_maxmemory(std::uint64_t setting);
  // Sizes the block cache for the store's indexes and filters.
  void fit_cache(const Store::Usage& usage);
  // Call it often while memory is in demand.
  void measure(Instant now);
  // Does a slice of spilling or defragmenting. False if none is called for.
  bool relieve_some();

  bool defragmenting() const { return defragmenting_; }
  std::size_t total_bytes() const { return total_bytes_; }
  // What replies may take before they go to files, and what the log may before writers wait.
  std::size_t buffer_bytes() const;

 private:
  void apply();
  void defragment_some();

  Databases& databases_;
  Store& store_;
  std::size_t total_bytes_ = 0;
  std::size_t wanted_cache_bytes_ = 0;
  std::size_t cache_bytes_ = 0;
  // The recent peak of all that is not the hot set, the filter of cold names or the block cache.
  std::size_t other_bytes_ = 0;
  Instant measured_at_;
  bool huge_pages_ = false;
  bool defragmenting_ = false;
  Instant defragmented_at_;
  std::uint64_t spilled_before_pass_ = 0;
  // How far waste has taken the process past its bound.
  std::size_t overshoot_bytes_ = 0;
  // The waste that the last pass left, which another would not mend.
  std::size_t stubborn_waste_bytes_ = 0;
};

}  // namespace spillway
