#include "keyspace/spiller.h"

#include <algorithm>
#include <array>
#include <functional>
#include <tuple>
#include <utility>

namespace spillway {
namespace {

// Neighbours in the table share a cache line, and are otherwise unrelated.
constexpr std::size_t kWindowEntries = 8;
constexpr std::uint64_t kLastingBit = std::uint64_t{1} << 63;

}  // namespace

void Spiller::configure(const Settings& settings) {
  policy_ = settings.maxmemory_policy;
  expiring_first_ = policy_ < MemoryPolicy::kAllKeysLru;
  samples_ = settings.maxmemory_samples;
}

void Spiller::spill(std::span<Keyspace* const> keyspaces, PageCache& pages, const Ledger& ledger,
                    std::size_t goal) {
  constexpr int kFruitlessRoundsMax = 8;
  const bool any_expiring = std::ranges::any_of(
      keyspaces, [](const Keyspace* keyspace) { return keyspace->hot().expiring > 0; });
  for (int fruitless = 0; ledger.resident_bytes > goal && fruitless < kFruitlessRoundsMax;) {
    draw(keyspaces, pages.resident().table(), samples_);
    const std::span<const Candidate> chosen = choose(ledger.usage, pages.holds());

    // Keys that last are spared until several rounds have found none that expires.
    const bool spare_lasting =
        expiring_first_ && any_expiring && fruitless < kFruitlessRoundsMax / 2;
    const Entry* last = nullptr;
    for (const Candidate& candidate : chosen) {
      if (ledger.resident_bytes <= goal) break;
      if (spare_lasting && candidate.worth >= kLastingBit) break;
      // Windows can overlap, and the sort has put an entry's copies together.
      if (std::exchange(last, candidate.entry) == candidate.entry) continue;
      candidate.keyspace != nullptr ? candidate.keyspace->spill(*candidate.entry)
                                    : pages.spill(*candidate.entry);
    }
    fruitless = last == nullptr ? fruitless + 1 : 0;
  }
}

// Each window comes from a table chosen in proportion to its entries.
void Spiller::draw(std::span<Keyspace* const> keyspaces, const EntryTable& pages,
                   std::size_t windows) {
  const auto table_of = [&](Keyspace* keyspace) -> const EntryTable& {
    return keyspace != nullptr ? keyspace->resident().table() : pages;
  };
  candidates_.clear();
  ++round_;
  std::size_t total = pages.size();
  for (Keyspace* keyspace : keyspaces) total += table_of(keyspace).size();
  for (; total > 0 && windows > 0; --windows) {
    Keyspace* keyspace = nullptr;
    auto next = keyspaces.begin();
    for (std::size_t skip = random_.below(total); skip >= table_of(keyspace).size();
         keyspace = *next++) {
      skip -= table_of(keyspace).size();
    }
    std::array<Entry*, kWindowEntries> window{};
    const std::size_t found = table_of(keyspace).sample(random_, window);
    for (std::size_t i = 0; i < found; ++i) candidates_.push_back({0, window[i], keyspace});
  }
}

// The least worthy of the clean entries. Where dirty ones are many, and worthier, they count as
// samples too, or finding each entry to spill would take many times the usual draws.
std::span<const Spiller::Candidate> Spiller::choose(const UsageMeter& usage,
                                                    const PageHolds& holds) {
  const auto is_clean = [&](const Candidate& candidate) {
    return candidate.entry->standing == Standing::kClean &&
           (candidate.keyspace != nullptr || !holds.held(candidate.entry->bytes().data()));
  };
  const auto share = [&](std::ptrdiff_t count) {
    return (count + static_cast<std::ptrdiff_t>(samples_) - 1) /
           static_cast<std::ptrdiff_t>(samples_);
  };
  for (Candidate& candidate : candidates_) candidate.worth = worth(*candidate.entry, usage);
  std::ranges::sort(candidates_, [](const Candidate& left, const Candidate& right) {
    return std::tie(left.worth, left.entry) < std::tie(right.worth, right.entry);
  });
  const std::ptrdiff_t among_all = std::count_if(
      candidates_.begin(), candidates_.begin() + share(std::ssize(candidates_)), is_clean);
  std::erase_if(candidates_, std::not_fn(is_clean));
  return {candidates_.begin(),
          candidates_.begin() + std::max(among_all, share(std::ssize(candidates_)))};
}

std::uint64_t Spiller::worth(const Entry& entry, const UsageMeter& usage) const {
  const std::uint64_t rank = expiring_first_ && entry.live() && !entry.expires() ? kLastingBit : 0;
  const auto recency = static_cast<std::uint64_t>((1 << 24) - usage.idle_time(entry.usage).count());
  switch (policy_) {
    case MemoryPolicy::kVolatileRandom:
    case MemoryPolicy::kAllKeysRandom:
      // New in each round, but the same for each copy of an entry.
      return rank | hash_bytes(entry.name(), round_) >> 1;
    case MemoryPolicy::kVolatileTtl:
      if (!entry.expires()) return rank | recency;
      return static_cast<std::uint64_t>(std::max<std::int64_t>(to_unix_ms(*entry.expiry()), 0));
    case MemoryPolicy::kVolatileLru:
    case MemoryPolicy::kVolatileLrm:
    case MemoryPolicy::kAllKeysLru:
    case MemoryPolicy::kAllKeysLrm:
      return rank | recency;
    case MemoryPolicy::kVolatileLfu:
    case MemoryPolicy::kAllKeysLfu:
    case MemoryPolicy::kNoEviction:
      break;
  }
  return rank | std::uint64_t{usage.frequency(entry.usage)} << 32 | recency;
}

}  // namespace spillway
