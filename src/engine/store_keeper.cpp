#include "engine/store_keeper.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "spillway/byte_buffer.h"
#include "storage/store/compaction.h"

namespace spillway {

using namespace std::chrono_literals;

StoreKeeper::StoreKeeper(FileSystem& files, std::string directory, Store& store, Mailbox& mailbox)
    : files_(files),
      directory_(std::move(directory)),
      store_(store),
      mailbox_(mailbox),
      usage_(store.usage()),
      free_bytes_(files.free_bytes(directory_)) {}

StoreKeeper::~StoreKeeper() { stop_compacting(store_); }

std::uint64_t StoreKeeper::reserve_bytes(std::uint64_t checkpoint_bytes) const {
  // The log's next allocation, and what it can grow by between two measurements.
  constexpr std::uint64_t kLogBytes = 64 * kMiB;
  return kLogBytes + std::ranges::max(usage_.type_bytes) + 2 * checkpoint_bytes;
}

const Store::Usage& StoreKeeper::current_usage() {
  if (measured_checkpoints_ != checkpoints_) usage_ = store_.usage();
  measured_checkpoints_ = checkpoints_;
  return usage_;
}

void StoreKeeper::note_checkpoint(const StoreState& state) {
  ++checkpoints_;
  measure_at_ = measure_usage_at_ = {};
  unreclaimed_ = state;
}

void StoreKeeper::tick(Instant now, bool rewriting, bool writes_paused) {
  if (now >= measure_at_ && !measuring_) measure(now);
  if (compacting_ || rewriting) return;
  if (unreclaimed_) {
    compact([this, state = *std::exchange(unreclaimed_, std::nullopt)] {
      reclaim_space(store_, state);
    });
  } else if (writes_paused && usage_.sorted_runs > 2 && now >= merge_at_) {
    merge_at_ = now + 1s;
    compact([this] { merge_runs(store_); });
  }
}

void StoreKeeper::follow_log(Instant now, std::uint64_t file_bytes) {
  if (measuring_ || file_bytes / kMiB == measured_log_mebibytes_) return;
  measured_log_mebibytes_ = file_bytes / kMiB;
  measure(now);
}

// Free space can go quickly. The store's size takes longer to learn, and changes less.
void StoreKeeper::measure(Instant now) {
  measuring_ = true;
  measure_at_ = now + 100ms;
  const bool usage_too = now >= measure_usage_at_;
  if (usage_too) measure_usage_at_ = now + 1s;
  workers_.post([this, usage_too, checkpoints = checkpoints_] {
    try {
      mailbox_.post([this, checkpoints, free_bytes = files_.free_bytes(directory_),
                     usage = usage_too ? std::optional(store_.usage()) : std::nullopt] {
        measuring_ = false;
        free_bytes_ = free_bytes;
        has_news_ = true;
        if (!usage || checkpoints < measured_checkpoints_) return;
        usage_ = *usage;
        measured_checkpoints_ = checkpoints;
      });
    } catch (const StorageError& error) {
      spdlog::error("Measuring the disk failed: {}", error.what());
      mailbox_.post([this] {
        measure_at_ += 10s;
        measuring_ = false;
      });
    }
  });
}

void StoreKeeper::compact(std::function<void()> work) {
  compacting_ = true;
  workers_.post([this, work = std::move(work)] {
    try {
      work();
      mailbox_.post([this] { compacting_ = false; });
    } catch (const StorageError& error) {
      spdlog::error("Compacting the store failed: {}", error.what());
      mailbox_.post([this] {
        compacting_ = false;
        merge_at_ += 1min;
      });
    }
  });
}

}  // namespace spillway
