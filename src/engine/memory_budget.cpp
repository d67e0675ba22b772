#include "engine/memory_budget.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "spillway/surplus.h"

namespace spillway {
namespace {

// Code, libraries and thread stacks, which the allocator does not see.
constexpr std::size_t kProgramBytes = 18 * kMiB;
// Below this a hot set would checkpoint every few writes.
constexpr std::size_t kResidentBytesMin = kMiB;
constexpr std::size_t kHugePageSlackBytes = 64 * kMiB;
constexpr std::size_t kSpillSliceBytes = 256 * kKiB;

std::size_t waste(const allocator::Statistics& memory) {
  return surplus(memory.active_bytes, memory.allocated_bytes);
}

// A container sees its own limit at the root. A service's is under its path, in either hierarchy.
std::vector<std::string> cgroup_limit_files() {
  std::vector<std::string> files = {"/sys/fs/cgroup/memory.max",
                                    "/sys/fs/cgroup/memory/memory.limit_in_bytes"};
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::string path = line.substr(line.rfind(':') + 1);
    if (line.starts_with("0::")) files.push_back("/sys/fs/cgroup" + path + "/memory.max");
    if (line.find(":memory:") != std::string::npos) {
      files.push_back("/sys/fs/cgroup/memory" + path + "/memory.limit_in_bytes");
    }
  }
  return files;
}

}  // namespace

std::size_t resolve_maxmemory(std::uint64_t setting) {
  if (setting > 0) return setting;
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE));
  for (const std::string& file : cgroup_limit_files()) {
    if (std::size_t limit = 0; std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes / 2;
}

MemoryBudget::MemoryBudget(Databases& databases, Store& store, std::uint64_t maxmemory_setting)
    : databases_(databases), store_(store) {
  set_maxmemory(maxmemory_setting);
  fit_cache(store.usage());
  measure(Instant());
}

void MemoryBudget::set_maxmemory(std::uint64_t setting) {
  total_bytes_ = resolve_maxmemory(setting);
  databases_.ledger().cold_names.limit_bytes(total_bytes_ / 16);
  apply();
}

void MemoryBudget::fit_cache(const Store::Usage& usage) {
  wanted_cache_bytes_ = usage.metadata_bytes + usage.metadata_bytes / 4 + kCacheBytesMin;
  apply();
}

void MemoryBudget::measure(Instant now) {
  // Making room again for each checkpoint's buffers would leave holes, not free pages. So their
  // share shrinks only slowly.
  constexpr std::chrono::duration<double> kPeakLifetime = std::chrono::seconds(10);
  const allocator::Statistics memory = allocator::statistics();
  const Ledger& ledger = databases_.ledger();
  const std::size_t other =
      surplus(memory.allocated_bytes + memory.metadata_bytes,
              ledger.resident_bytes + ledger.cold_names.bytes() + store_.cached_bytes());
  const double kept = std::max(0.0, 1 - (now - std::exchange(measured_at_, now)) / kPeakLifetime);
  other_bytes_ =
      std::max(other, static_cast<std::size_t>(static_cast<double>(other_bytes_) * kept));
  apply();

  // Near the bound, pages must be free to go back to the kernel one by one.
  const bool roomy =
      memory.resident_bytes + kProgramBytes + kHugePageSlackBytes < total_bytes_ / 4 * 3;
  if (std::exchange(huge_pages_, roomy) != roomy) allocator::allow_huge_pages(roomy);

  stubborn_waste_bytes_ = std::min(stubborn_waste_bytes_, waste(memory));
  overshoot_bytes_ =
      surplus(memory.resident_bytes + kProgramBytes, total_bytes_ + total_bytes_ / 32);
  if (overshoot_bytes_ == 0) return;
  const std::size_t tolerance = std::max(total_bytes_ / 32, kMiB);
  if (surplus(memory.resident_bytes, memory.active_bytes + memory.metadata_bytes) > tolerance) {
    allocator::purge();
  }
  // A process that is over its bound for other reasons has no cause to hurry.
  overshoot_bytes_ =
      std::min(overshoot_bytes_, surplus(waste(memory), stubborn_waste_bytes_ + tolerance));
  if (overshoot_bytes_ > 0 && !std::exchange(defragmenting_, true)) {
    spilled_before_pass_ = ledger.spills;
  }
}

bool MemoryBudget::relieve_some() {
  const bool spilled = databases_.excess_bytes() > 0 && databases_.spill(kSpillSliceBytes);
  if (defragmenting_) defragment_some();
  return spilled || defragmenting_;
}

// Clients can waste pages faster than a slice a turn wins them back. So past the bound this takes
// a share of the executor's time, which grows with the overshoot.
void MemoryBudget::defragment_some() {
  using Steady = std::chrono::steady_clock;
  constexpr std::chrono::nanoseconds kPauseMax = std::chrono::milliseconds(20);
  const Instant start = Steady::now();
  const auto share = static_cast<std::int64_t>(overshoot_bytes_ / (total_bytes_ / 64 + 1));
  const Instant end =
      start + std::min(std::min(start - defragmented_at_, kPauseMax) * share, kPauseMax);
  do {
    defragmenting_ = databases_.defragment_some();
    defragmented_at_ = Steady::now();
  } while (defragmenting_ && defragmented_at_ < end);
  if (defragmenting_) return;
  // If keys spilled meanwhile, the waste that is left may well be new.
  const bool undisturbed = databases_.ledger().spills == spilled_before_pass_;
  const std::size_t left = waste(allocator::statistics());
  stubborn_waste_bytes_ = undisturbed ? left : std::min(left, total_bytes_ / 32);
}

std::size_t MemoryBudget::buffer_bytes() const {
  return std::clamp(total_bytes_ / 32, kMiB, 256 * kMiB);
}

void MemoryBudget::apply() {
  const std::size_t cache_bytes =
      std::max(kCacheBytesMin, std::min(wanted_cache_bytes_, total_bytes_ / 3));
  if (std::exchange(cache_bytes_, cache_bytes) != cache_bytes) store_.resize_cache(cache_bytes);
  const std::size_t filter_bytes = databases_.ledger().cold_names.reserved_bytes();
  databases_.set_resident_limit(
      std::max({surplus(total_bytes_, kProgramBytes + cache_bytes_ + filter_bytes + other_bytes_),
                total_bytes_ / 8, kResidentBytesMin}));
}

}  // namespace spillway
