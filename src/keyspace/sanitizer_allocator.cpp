// Takes the place of allocator.cpp and allocator_report.cpp when a sanitizer serves malloc.

#include <cstdlib>
#include <cstring>

#include "keyspace/allocator.h"
#include "keyspace/allocator_report.h"

// g++ has these functions, but not the header that declares them.
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();
extern "C" std::size_t __sanitizer_get_heap_size();

namespace spillway::allocator {

// Red zones and the quarantine count as waste, so a small budget keeps entries on the move, and a
// pointer that outlives a move is caught.
Statistics statistics() {
  const std::size_t heap_bytes = __sanitizer_get_heap_size();
  return {.allocated_bytes = __sanitizer_get_current_allocated_bytes(),
          .active_bytes = heap_bytes,
          .resident_bytes = heap_bytes};
}

void allow_huge_pages(bool /*allowed*/) {}

void purge() {}

void* relocate(void* block, std::size_t bytes) {
  void* copy = std::malloc(bytes);
  if (copy == nullptr) return block;
  std::memcpy(copy, block, bytes);
  std::free(block);
  return copy;
}

std::string name() { return "sanitizer"; }

std::string report() { return "A sanitizer serves this process in place of jemalloc.\n"; }

}  // namespace spillway::allocator
