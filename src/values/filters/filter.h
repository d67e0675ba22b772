#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "values/tree.h"

// What the four RedisBloom types share. Their hashes and arrays are RedisBloom's, bit for bit.
namespace spillway {

// Of all the arrays of one value.
constexpr std::uint64_t kFilterBytesMax = std::uint64_t{64} << 30;
// The cells that one item has in an array: a Bloom filter's hashes, or a sketch's rows.
constexpr std::uint64_t kCellsPerItemMax = 4096;

constexpr PageSizes kFilterPages = kLargePages;
// Starts the keys of records that are no chunks.
constexpr char kNotChunkTag = '\xf0';

// What became of an item that was to be added to a filter.
enum class Addition : std::uint8_t {
  kAdded,
  kPresent,
  kFull,      // The filter is not meant to grow.
  kTooLarge,  // It would grow past a limit.
};

// A double in a tree's metadata, where equal values must have equal bytes.
class StoredDouble {
 public:
  StoredDouble() = default;
  StoredDouble(double number) : bits_(std::bit_cast<std::uint64_t>(number)) {}
  operator double() const { return std::bit_cast<double>(bits_); }

 private:
  std::uint64_t bits_ = 0;
};

// Whether a sketch of these dimensions is within the limits.
constexpr bool sketch_fits(std::uint64_t width, std::uint64_t depth, std::size_t cell_bytes) {
  return width >= 1 && depth >= 1 && depth <= kCellsPerItemMax &&
         width <= kFilterBytesMax / cell_bytes / depth;
}

template <typename Plain>
std::string_view plain_bytes(const Plain& plain) {
  return {reinterpret_cast<const char*>(&plain), sizeof plain};
}

}  // namespace spillway
