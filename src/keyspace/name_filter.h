#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace spillway {

// A Bloom filter of names' hashes, with each name's bits in one cache line. It spares a new or
// missing key the walk through RocksDB's filters, one for each sorted run, on another thread.
// Once it is too full to be of use it frees its memory, and says "maybe" until it is cleared.
class NameFilter {
 public:
  explicit NameFilter(std::size_t bytes_max = 0) { limit_bytes(bytes_max); }

  // The memory is taken when the first name is added. After that it can only shrink.
  void limit_bytes(std::size_t bytes);
  std::size_t bytes() const { return blocks_ ? bytes_max_ : 0; }
  // What it has taken, or may yet.
  std::size_t reserved_bytes() const { return given_up_ ? 0 : bytes_max_; }
  // Whether it would still be of use with this many names.
  bool can_hold(std::uint64_t names) const { return !given_up_ && names <= 8 * bytes_max_ / 5; }

  void add(std::uint64_t hash);
  bool may_contain(std::uint64_t hash) const {
    return blocks_ ? missing_bits(blocks_[index(hash)], hash) == 0 : given_up_;
  }
  // What `may_contain` will read, or null.
  const void* block(std::uint64_t hash) const { return blocks_ ? &blocks_[index(hash)] : nullptr; }
  void clear() { *this = NameFilter(bytes_max_); }

 private:
  static constexpr std::size_t kWords = 8;
  using Block = std::array<std::uint64_t, kWords>;
  struct Free {
    void operator()(Block* blocks) const { std::free(blocks); }
  };
  using Blocks = std::unique_ptr<Block[], Free>;

  static Blocks allocate(std::size_t bytes);

  std::size_t index(std::uint64_t hash) const {
    return (hash >> 32) & (bytes_max_ / sizeof(Block) - 1);
  }
  // A name has one bit in each word.
  static std::uint64_t bit(std::uint64_t hash, std::size_t word) {
    return std::uint64_t{1} << ((hash * 0xd6e8feb86659fd93) >> (16 + 6 * word) & 63);
  }
  static std::uint64_t missing_bits(const Block& block, std::uint64_t hash) {
    std::uint64_t missing = 0;
    for (std::size_t word = 0; word < kWords; ++word) missing |= bit(hash, word) & ~block[word];
    return missing;
  }
  void give_up_if_full();

  Blocks blocks_;
  // A power of two.
  std::size_t bytes_max_ = 0;
  std::uint64_t names_ = 0;
  bool given_up_ = false;
};

}  // namespace spillway
