#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "config/settings.h"
#include "keyspace/keyspace.h"

namespace spillway {

// Chooses which clean entries leave memory, by `maxmemory-policy`. Each round draws
// `maxmemory-samples` entries for each one that it spills.
class Spiller {
 public:
  void configure(const Settings& settings);

  // Until the ledger's resident bytes are down to `goal`, or clean entries are too rare to find.
  void spill(std::span<Keyspace* const> keyspaces, PageCache& pages, const Ledger& ledger,
             std::size_t goal);

 private:
  struct Candidate {
    // The lowest goes first.
    std::uint64_t worth = 0;
    Entry* entry = nullptr;
    // Null for a page.
    Keyspace* keyspace = nullptr;
  };

  void draw(std::span<Keyspace* const> keyspaces, const EntryTable& pages, std::size_t windows);
  std::span<const Candidate> choose(const UsageMeter& usage, const PageHolds& holds);
  std::uint64_t worth(const Entry& entry, const UsageMeter& usage) const;

  MemoryPolicy policy_ = MemoryPolicy::kNoEviction;
  bool expiring_first_ = false;
  std::size_t samples_ = 1;
  FastRandom random_;
  std::uint64_t round_ = 0;
  std::vector<Candidate> candidates_;
};

}  // namespace spillway
