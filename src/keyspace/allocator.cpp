#include "keyspace/allocator.h"

#include <jemalloc/jemalloc.h>
#include <sys/prctl.h>

#include <cstdint>
#include <cstring>
#include <string>

// With one arena, a block freed by any thread is of use to all.
const char* malloc_conf = "narenas:1,thp:always,dirty_decay_ms:2000,muzzy_decay_ms:0";

namespace spillway::allocator {
namespace {

std::size_t read_size(const char* name) {
  std::size_t value = 0;
  std::size_t size = sizeof value;
  mallctl(name, &value, &size, nullptr, 0);
  return value;
}

}  // namespace

Statistics statistics() {
  std::uint64_t epoch = 1;
  mallctl("epoch", nullptr, nullptr, &epoch, sizeof epoch);
  return {.allocated_bytes = read_size("stats.allocated"),
          .active_bytes = read_size("stats.active"),
          .metadata_bytes = read_size("stats.metadata"),
          .resident_bytes = read_size("stats.resident")};
}

void allow_huge_pages(bool allowed) {
  prctl(PR_SET_THP_DISABLE, allowed ? 0UL : 1UL, 0UL, 0UL, 0UL);
}

void purge() {
  static const std::string command = "arena." + std::to_string(MALLCTL_ARENAS_ALL) + ".purge";
  mallctl(command.c_str(), nullptr, nullptr, nullptr, 0);
}

void* relocate(void* block, std::size_t bytes) {
  void* copy = mallocx(bytes, MALLOCX_TCACHE_NONE);
  if (copy == nullptr) return block;
  std::memcpy(copy, block, bytes);
  dallocx(block, MALLOCX_TCACHE_NONE);
  return copy;
}

}  // namespace spillway::allocator
