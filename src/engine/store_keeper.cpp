#include "engine/store_keeper.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "spillway/byte_buffer.h"

namespace spillway {

StoreKeeper::StoreKeeper(FileSystem& files, std::string directory, Store& store, Mailbox& mailbox)
    : files_(files),
      directory_(std::move(directory)),
      store_(store),
      mailbox_(mailbox),
      usage_(store.usage()),
      free_bytes_(files.free_bytes(directory_)) {}

StoreKeeper::~StoreKeeper() { store_.stop_reclaiming(); }

std::uint64_t StoreKeeper::reserve_bytes(std::uint64_t checkpoint_bytes) const {
  // The log's next allocation, and what it can grow by between two measurements.
  constexpr std::uint64_t kLogBytes = 64 * kMiB;
  return kLogBytes + std::ranges::max(usage_.type_bytes) + 2 * checkpoint_bytes;
}

void StoreKeeper::note_checkpoint(const StoreState& state) {
  measure_at_ = {};
  unreclaimed_ = state;
  reclaim_next();
}

void StoreKeeper::tick(Instant now) {
  if (now < measure_at_ || std::exchange(measuring_, true)) return;
  measure_at_ = now + std::chrono::milliseconds(100);
  workers_.post([this] {
    try {
      mailbox_.post([this, usage = store_.usage(), free_bytes = files_.free_bytes(directory_)] {
        usage_ = usage;
        free_bytes_ = free_bytes;
        measuring_ = false;
      });
    } catch (const StorageError& error) {
      spdlog::error("Measuring the disk failed: {}", error.what());
      mailbox_.post([this] {
        measure_at_ += std::chrono::seconds(10);
        measuring_ = false;
      });
    }
  });
}

void StoreKeeper::reclaim_next() {
  if (!unreclaimed_ || std::exchange(reclaiming_, true)) return;
  workers_.post([this, state = *std::exchange(unreclaimed_, std::nullopt)] {
    try {
      store_.reclaim(state);
    } catch (const StorageError& error) {
      spdlog::error("Reclaiming disk space failed: {}", error.what());
    }
    mailbox_.post([this] {
      reclaiming_ = false;
      reclaim_next();
    });
  });
}

}  // namespace spillway
