#include "keyspace/name_filter.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "spillway/error.h"

namespace spillway {

void NameFilter::limit_bytes(std::size_t bytes) {
  bytes = std::bit_floor(std::max(bytes, sizeof(Block)));
  if (blocks_ && bytes >= bytes_max_) return;
  if (blocks_) {
    // A block's index is the low bits of a number, so the blocks fold onto fewer.
    Blocks folded = allocate(bytes);
    for (std::size_t at = 0; at < bytes_max_ / sizeof(Block); ++at) {
      Block& into = folded[at % (bytes / sizeof(Block))];
      for (std::size_t word = 0; word < kWords; ++word) into[word] |= blocks_[at][word];
    }
    blocks_ = std::move(folded);
  }
  bytes_max_ = bytes;
  give_up_if_full();
}

// Fresh pages need no zeroing, so even a large filter is taken without a pause.
NameFilter::Blocks NameFilter::allocate(std::size_t bytes) {
  Blocks blocks(static_cast<Block*>(std::calloc(bytes, 1)));
  ensure(blocks != nullptr, "out of memory");
  return blocks;
}

void NameFilter::add(std::uint64_t hash) {
  if (given_up_) return;
  if (!blocks_) blocks_ = allocate(bytes_max_);
  Block& block = blocks_[index(hash)];
  if (missing_bits(block, hash) == 0) return;
  for (std::size_t word = 0; word < kWords; ++word) block[word] |= bit(hash, word);
  ++names_;
  give_up_if_full();
}

// At five bits a name, one missing name in five gets a "maybe".
void NameFilter::give_up_if_full() {
  if (can_hold(names_)) return;
  given_up_ = true;
  blocks_.reset();
}

}  // namespace spillway
