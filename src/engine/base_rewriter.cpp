#include "engine/base_rewriter.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "spillway/surplus.h"

namespace spillway {

using namespace std::chrono_literals;

BaseRewriter::BaseRewriter(const SnapshotJob::Parts& parts, AofDirectory& aof, const LogWriter& log,
                           const Settings& settings, const Clock& clock)
    : aof_(aof),
      log_(log),
      keeper_(parts.keeper),
      settings_(settings),
      clock_(clock),
      job_("base-rewriter", parts) {}

void BaseRewriter::request() {
  if (busy()) return;
  requested_at_ = clock_.instant();
  job_.request({.draft_path = aof_.draft_base_path(),
                .cut = LogCut::kAtNewFile,
                .publish = [&aof = aof_](const StoreState& state) {
                  aof.publish_base(state.log_position.file);
                }});
}

std::optional<std::chrono::seconds> BaseRewriter::current_duration() const {
  if (!busy()) return std::nullopt;
  return std::chrono::floor<std::chrono::seconds>(clock_.instant() - requested_at_);
}

void BaseRewriter::tick() {
  conclude(job_.poll());
  if (keeper_.usage().total_bytes >= store_bytes_at_base_ / 4) {
    shrunk_at_.reset();
  } else if (!shrunk_at_) {
    shrunk_at_ = clock_.now();
  }
  if (!busy() && clock_.instant() >= retry_at_ && due()) request();
}

void BaseRewriter::conclude(const std::optional<SnapshotJob::Outcome>& outcome) {
  if (!outcome) return;
  last_duration_ = std::chrono::floor<std::chrono::seconds>(clock_.instant() - requested_at_);
  store_bytes_at_base_ = outcome->store_bytes;
  last_failed_ = !outcome->failure.empty();
  if (last_failed_) {
    spdlog::error("Rewriting the base file failed, and the old one stays: {}", outcome->failure);
    retry_at_ = clock_.instant() + 1min;
    return;
  }
  ++rewrites_;
  spdlog::info("Wrote a new base file of {} bytes", aof_.closed_sizes().base_bytes);
}

bool BaseRewriter::due() const {
  if (!settings_.appendonly) return false;
  if (!aof_.complete()) return true;
  if (settings_.auto_aof_rewrite_percentage == 0) return false;
  const std::uint64_t bytes = incr_bytes();
  // On a small disk the log must not grow until writes are refused.
  const std::uint64_t reserve = keeper_.reserve_bytes(0);
  const std::uint64_t room = surplus(keeper_.free_bytes(), reserve);
  if (bytes > 2 * room &&
      bytes > std::max(SnapshotJob::kSpareBytes, keeper_.usage().total_bytes / 8))
    return true;
  // Much has been deleted, and the log would hold on to its space until it next doubled. If that
  // was a mistake, the log is the only way back, so there is time to take a backup of it.
  if (shrunk_at_ && clock_.now() - *shrunk_at_ >= 1h &&
      bytes + aof_.closed_sizes().base_bytes > settings_.auto_aof_rewrite_min_bytes) {
    return true;
  }
  return bytes > settings_.auto_aof_rewrite_min_bytes &&
         bytes * 100 / settings_.auto_aof_rewrite_percentage > aof_.closed_sizes().base_bytes;
}

}  // namespace spillway
