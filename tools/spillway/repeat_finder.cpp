#include "tools/spillway/repeat_finder.h"

#include <bit>

namespace spillway::tool {

void RepeatFinder::deal(std::uint64_t hash) {
  if (parts_.empty()) {
    parts_.resize(std::size_t{1} << kPartBits);
    for (Part& part : parts_) part.held.reserve(kChunkHashes);
  }
  Part& part = parts_[hash >> (64 - kPartBits)];
  if (part.held.size() == kChunkHashes) {
    part.chunks.push_back(file_.size());
    file_.append(part.held);
    part.held.clear();
  }
  part.held.push_back(hash);
}

void RepeatFinder::finish(std::set<std::uint64_t>& repeats) {
  if (few_.size() < kFewMax) {
    clear_table(few_.size());
    insert(few_, repeats);
    return few_.clear();
  }
  for (const std::uint64_t hash : few_) deal(hash);
  few_.resize(kChunkHashes);
  for (Part& part : parts_) {
    clear_table(part.held.size() + part.chunks.size() * kChunkHashes);
    insert(part.held, repeats);
    for (const std::uint64_t chunk : part.chunks) {
      file_.read(chunk, few_);
      insert(few_, repeats);
    }
    part.held.clear();
    part.chunks.clear();
  }
  few_.clear();
  file_ = {};
}

void RepeatFinder::clear_table(std::size_t hashes) { table_.assign(std::bit_ceil(3 * hashes), 0); }

void RepeatFinder::insert(std::span<const std::uint64_t> hashes, std::set<std::uint64_t>& repeats) {
  constexpr std::size_t kRepeatsMax = 1024;
  const std::size_t mask = table_.size() - 1;
  for (const std::uint64_t hash : hashes) {
    const std::uint64_t mark = hash == 0 ? 1 : hash;
    std::size_t slot = mark & mask;
    while (table_[slot] != 0 && table_[slot] != mark) slot = (slot + 1) & mask;
    if (table_[slot] == mark && repeats.size() < kRepeatsMax) repeats.insert(hash);
    table_[slot] = mark;
  }
}

}  // namespace spillway::tool
