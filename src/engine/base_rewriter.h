#pragma once

#include <cstdint>
#include <optional>

#include "config/settings.h"
#include "engine/snapshot_job.h"
#include "spillway/clock.h"
#include "storage/aof/aof_directory.h"
#include "storage/aof/log_writer.h"

namespace spillway {

// Replaces the base file and the incr files after it with a new base, written from a snapshot of
// the store with no fork. A rewrite waits for a checkpoint that starts a new incr file.
// For the executor alone.
class BaseRewriter {
 public:
  BaseRewriter(const SnapshotJob::Parts& parts, AofDirectory& aof, const LogWriter& log,
               const Settings& settings, const Clock& clock);

  // Does nothing while it is busy.
  void request();
  bool requested() const { return job_.awaits_snapshot(); }
  bool busy() const { return job_.busy(); }

  // Notes a rewrite's end, and requests one when the settings call for it.
  void tick();
  // Both return once no rewrite is under way.
  void finish() { conclude(job_.finish()); }
  void cancel() { conclude(job_.cancel()); }

  std::uint64_t rewrites() const { return rewrites_; }
  bool last_failed() const { return last_failed_; }
  std::optional<std::chrono::seconds> last_duration() const { return last_duration_; }
  std::optional<std::chrono::seconds> current_duration() const;
  std::uint64_t incr_bytes() const { return aof_.closed_sizes().incr_bytes + log_.file_bytes(); }

 private:
  bool due() const;
  void conclude(const std::optional<SnapshotJob::Outcome>& outcome);

  AofDirectory& aof_;
  const LogWriter& log_;
  const StoreKeeper& keeper_;
  const Settings& settings_;
  const Clock& clock_;
  std::uint64_t rewrites_ = 0;
  // The size of the store that the base was written from. After a restart, the base's own.
  std::uint64_t store_bytes_at_base_ = aof_.closed_sizes().base_bytes;
  // Since when the store has been under a quarter of that.
  std::optional<UnixMillis> shrunk_at_;
  bool last_failed_ = false;
  Instant requested_at_;
  std::optional<std::chrono::seconds> last_duration_;
  Instant retry_at_;
  SnapshotJob job_;
};

}  // namespace spillway
