#pragma once

#include <atomic>
#include <cstdint>
#include <future>

#include "config/settings.h"
#include "engine/store_keeper.h"
#include "spillway/clock.h"
#include "spillway/worker_pool.h"
#include "storage/aof/aof_directory.h"
#include "storage/aof/log_writer.h"

namespace spillway {

// Replaces the base file and the incr files after it with a new base, written from a snapshot of
// the store with no fork. A rewrite waits for a checkpoint that starts a new incr file.
// For the executor alone.
class BaseRewriter {
 public:
  BaseRewriter(AofDirectory& aof, const LogWriter& log, const Store& store,
               const StoreKeeper& keeper, const Settings& settings, const Clock& clock);
  ~BaseRewriter() { cancelled_ = true; }

  void request() { requested_ = true; }
  bool requested() const { return requested_; }
  bool busy() const { return requested_ || outcome_.valid(); }
  // The store must have just reached `state`, whose log position is the start of an incr file.
  void start(const StoreState& state);

  // Notes a rewrite's end, and requests one when the settings call for it.
  void tick();
  // Both return once no rewrite is under way.
  void finish();
  void cancel();

  std::uint64_t rewrites() const { return rewrites_; }
  bool last_failed() const { return last_failed_; }
  std::uint64_t incr_bytes() const { return aof_.closed_sizes().incr_bytes + log_.file_bytes(); }

 private:
  bool due() const;

  AofDirectory& aof_;
  const LogWriter& log_;
  const Store& store_;
  const StoreKeeper& keeper_;
  const Settings& settings_;
  const Clock& clock_;
  bool requested_ = false;
  // Whether the new base was published.
  std::future<bool> outcome_;
  std::atomic<bool> cancelled_ = false;
  std::uint64_t rewrites_ = 0;
  // The size of the store that the base was written from. After a restart, the base's own.
  std::uint64_t store_bytes_at_base_ = aof_.closed_sizes().base_bytes;
  bool last_failed_ = false;
  Instant retry_at_;
  WorkerPool worker_{"base-rewriter", 1};
};

}  // namespace spillway
