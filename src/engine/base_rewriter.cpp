#include "engine/base_rewriter.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "rdb/snapshot_writer.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;

// For the log to grow into meanwhile.
constexpr std::uint64_t kSpareBytes = 32 * kMiB;

bool replace_base(AofDirectory& aof, const Store& store, const Snapshot& snapshot,
                  const StoreState& state, const std::atomic<bool>& cancelled) {
  const std::string draft = aof.draft_base_path();
  try {
    if (rdb::write_snapshot(aof.files().open(draft, OpenMode::kReplace), store, snapshot, state,
                            cancelled)) {
      aof.publish_base(state.log_position.file);
      return true;
    }
  } catch (const StorageError&) {
    aof.files().remove(draft);
    throw;
  }
  aof.files().remove(draft);
  return false;
}

}  // namespace

BaseRewriter::BaseRewriter(AofDirectory& aof, const LogWriter& log, const Store& store,
                           const StoreKeeper& keeper, const Settings& settings, const Clock& clock)
    : aof_(aof), log_(log), store_(store), keeper_(keeper), settings_(settings), clock_(clock) {}

void BaseRewriter::start(const StoreState& state) {
  requested_ = false;
  cancelled_ = false;
  store_bytes_at_base_ = store_.usage().total_bytes;
  // What it takes is freed again when it ends, so it may use the room that is kept for compaction.
  const bool has_room = keeper_.free_bytes() > store_bytes_at_base_ + kSpareBytes;
  outcome_ = worker_.run([this, snapshot = Snapshot(store_), state, has_room] {
    if (!has_room) throw StorageError("the disk is short of room for a new base file");
    return replace_base(aof_, store_, snapshot, state, cancelled_);
  });
}

void BaseRewriter::tick() {
  if (outcome_.valid() && outcome_.wait_for(0s) == std::future_status::ready) finish();
  if (!busy() && clock_.instant() >= retry_at_ && due()) request();
}

void BaseRewriter::finish() {
  if (!outcome_.valid()) return;
  try {
    if (!outcome_.get()) return;
    ++rewrites_;
    last_failed_ = false;
    spdlog::info("Wrote a new base file of {} bytes", aof_.closed_sizes().base_bytes);
  } catch (const StorageError& error) {
    spdlog::error("Rewriting the base file failed, and the old one stays: {}", error.what());
    last_failed_ = true;
    retry_at_ = clock_.instant() + 1min;
  }
}

void BaseRewriter::cancel() {
  requested_ = false;
  cancelled_ = true;
  finish();
}

bool BaseRewriter::due() const {
  if (!settings_.appendonly) return false;
  if (!aof_.complete()) return true;
  if (settings_.auto_aof_rewrite_percentage == 0) return false;
  const std::uint64_t bytes = incr_bytes();
  // On a small disk the log must not grow until writes are refused.
  const std::uint64_t reserve = keeper_.reserve_bytes(0);
  const std::uint64_t room = keeper_.free_bytes() - std::min(keeper_.free_bytes(), reserve);
  if (bytes > 2 * room && bytes > std::max(kSpareBytes, keeper_.usage().total_bytes / 8))
    return true;
  // Much has been deleted, and the log would hold on to its space until it next doubled.
  if (keeper_.usage().total_bytes < store_bytes_at_base_ / 4 &&
      bytes + aof_.closed_sizes().base_bytes > settings_.auto_aof_rewrite_min_bytes) {
    return true;
  }
  return bytes > settings_.auto_aof_rewrite_min_bytes &&
         bytes * 100 / settings_.auto_aof_rewrite_percentage > aof_.closed_sizes().base_bytes;
}

}  // namespace spillway
