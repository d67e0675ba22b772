#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>

#include "commands/scripting/scripts.h"
#include "keyspace/allocator.h"
#include "spillway/surplus.h"

namespace spillway {

// One size against another that it is expected to exceed.
struct Excess {
  double ratio() const {
    return static_cast<double>(outer) / static_cast<double>(std::max<std::size_t>(inner, 1));
  }
  std::int64_t bytes() const {
    return static_cast<std::int64_t>(outer) - static_cast<std::int64_t>(inner);
  }

  std::size_t outer = 0;
  std::size_t inner = 0;
};

// What the memory is used for at one moment, as INFO and MEMORY report it.
struct MemoryFigures {
  std::size_t used_bytes() const { return heap.allocated_bytes; }
  std::size_t grown_bytes() const { return surplus(used_bytes(), startup_bytes); }
  std::size_t overhead_bytes() const { return surplus(used_bytes(), dataset_bytes); }
  std::size_t interpreter_bytes() const {
    return scripts.eval_vm_bytes + scripts.function_vm_bytes;
  }
  double dataset_percent() const { return 100 * Excess{dataset_bytes, grown_bytes()}.ratio(); }
  double peak_percent() const { return 100 * Excess{used_bytes(), peak_bytes}.ratio(); }

  Excess heap_fragmentation() const { return {heap.active_bytes, heap.allocated_bytes}; }
  Excess heap_retention() const { return {heap.resident_bytes, heap.active_bytes}; }
  Excess outside_heap() const { return {rss_bytes, heap.resident_bytes}; }
  Excess fragmentation() const { return {rss_bytes, used_bytes()}; }

  allocator::Statistics heap;
  std::size_t rss_bytes = 0;
  std::size_t limit_bytes = 0;
  std::size_t peak_bytes = 0;
  // Before the data was opened.
  std::size_t startup_bytes = 0;

  // The keys and pages that are in memory, without their tables.
  std::size_t dataset_bytes = 0;
  // Of each database that has keys in memory.
  std::map<std::uint32_t, std::size_t> table_bytes;
  std::size_t block_cache_bytes = 0;
  std::size_t log_buffer_bytes = 0;
  std::size_t client_bytes = 0;
  std::size_t replica_bytes = 0;
  std::size_t replication_backlog_bytes = 0;
  ScriptStatistics scripts;
};

}  // namespace spillway
