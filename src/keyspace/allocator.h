#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

// What the keyspace needs to know of jemalloc, which serves the whole process.
namespace spillway::allocator {

// The size of the block that a request gets: four classes to each doubling, 16 bytes at the least.
constexpr std::size_t block_size(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(16, std::bit_floor(bytes - 1) / 4);
  return (bytes + step - 1) & ~(step - 1);
}

struct Statistics {
  // In blocks that are in use.
  std::size_t allocated_bytes = 0;
  // In pages that hold such a block.
  std::size_t active_bytes = 0;
  std::size_t metadata_bytes = 0;
  // All of those, and free pages that the kernel has not been given back.
  std::size_t resident_bytes = 0;
};

Statistics statistics();
// Huge pages make lookups quicker, but each holds 2 MiB however little of it is in use.
void allow_huge_pages(bool allowed);
// Gives free pages back to the kernel.
void purge();
// Copies a block into the oldest page with room for it, and frees the original. Done to every block
// in turn, that empties the sparse pages.
void* relocate(void* block, std::size_t bytes);

}  // namespace spillway::allocator
