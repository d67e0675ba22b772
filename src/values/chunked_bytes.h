#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "spillway/endian.h"
#include "values/tree.h"

namespace spillway {

// The key of a chunk in its tree.
class ChunkKey {
 public:
  explicit ChunkKey(std::uint32_t number) { store(bytes_.data(), __builtin_bswap32(number)); }
  operator std::string_view() const { return {bytes_.data(), bytes_.size()}; }

 private:
  std::array<char, sizeof(std::uint32_t)> bytes_;
};

// An array of bytes in a tree, as numbered chunks, so that work on a few bytes touches one page.
// A chunk that is missing reads as zeros. Arrays may share a tree with each other, and with
// records whose keys are longer than a chunk's and sort after them all.
class ChunkedBytes {
 public:
  // Stored. Four chunks and their keys fill a page of 4 KiB.
  static constexpr std::size_t kChunkBytesMax = 1008;
  static constexpr std::array<char, 4 * kChunkBytesMax> kZeros{};

  struct Layout {
    std::uint32_t first_chunk = 0;
    // The last chunk is cut short to this.
    std::uint64_t size = std::numeric_limits<std::uint64_t>::max();
    // Each chunk holds a whole number of cells of this size.
    std::size_t cell_bytes = 1;
  };
  struct Address {
    std::uint32_t chunk;
    std::uint32_t offset;
  };
  // Returns false to end the scan.
  using Take = absl::FunctionRef<bool(std::uint64_t offset, std::string_view piece)>;

  ChunkedBytes(const Tree& tree, const Layout& layout)
      : tree_(tree),
        size_(layout.size),
        chunk_bytes_(kChunkBytesMax - kChunkBytesMax % layout.cell_bytes),
        first_chunk_(layout.first_chunk) {}

  Body& body() const { return tree_.body(); }
  std::uint64_t size() const { return size_; }
  std::size_t chunk_bytes() const { return chunk_bytes_; }
  // The first number that it leaves free.
  std::uint32_t end_chunk() const { return address_of(size_ + chunk_bytes_ - 1).chunk; }
  Address address_of(std::uint64_t offset) const {
    return {static_cast<std::uint32_t>(first_chunk_ + offset / chunk_bytes_),
            static_cast<std::uint32_t>(offset % chunk_bytes_)};
  }

  // These pass a range piece by piece. The first leaves out the chunks that are missing.
  void scan_stored(std::uint64_t offset, std::uint64_t count, Take take) const;
  void scan(std::uint64_t offset, std::uint64_t count, Take take) const;
  void read(std::uint64_t offset, std::span<char> out) const;
  // The first offset from `offset` on whose chunk is there, or else the size.
  std::uint64_t next_stored(std::uint64_t offset) const;

  // Zeros add no chunk.
  void write(std::uint64_t offset, std::string_view bytes);
  // Removes all its chunks.
  void erase();

  // Adds a missing chunk, as zeros.
  void add_chunk(std::uint32_t number) { add_chunk(tree_.find(ChunkKey(number)), {number, 0}, {}); }

 private:
  void add_chunk(const Cursor& place, Address address, std::string_view part);
  std::uint64_t start_of(std::uint64_t chunk) const {
    return (chunk - first_chunk_) * chunk_bytes_;
  }

  Tree tree_;
  std::uint64_t size_;
  std::size_t chunk_bytes_;
  std::uint32_t first_chunk_;
};

}  // namespace spillway
