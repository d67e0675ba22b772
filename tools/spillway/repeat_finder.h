#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "tools/spillway/scratch_file.h"

namespace spillway::tool {

// Finds the hashes that come more than once among any number. Many are dealt into parts that each
// fit the processor's cache, which is several times quicker than one table. Beyond 96 MiB they go
// to disk.
class RepeatFinder {
 public:
  void add(std::uint64_t hash) {
    if (few_.size() < kFewMax) return few_.push_back(hash);
    deal(hash);
  }
  // Adds to `repeats` while that has fewer than about a thousand, and starts afresh.
  void finish(std::set<std::uint64_t>& repeats);

 private:
  static constexpr std::size_t kFewMax = 8192;
  static constexpr int kPartBits = 10;
  static constexpr std::size_t kChunkHashes = std::size_t{12} * 1024;

  struct Part {
    std::vector<std::uint64_t> held;
    // Where its full chunks are in the file.
    std::vector<std::uint64_t> chunks;
  };

  void deal(std::uint64_t hash);
  void clear_table(std::size_t hashes);
  void insert(std::span<const std::uint64_t> hashes, std::set<std::uint64_t>& repeats);

  std::vector<std::uint64_t> few_;
  std::vector<Part> parts_;
  ScratchFile<std::uint64_t> file_;
  // Open addressing. 0 marks a free slot.
  std::vector<std::uint64_t> table_;
};

}  // namespace spillway::tool
