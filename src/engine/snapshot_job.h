#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <future>
#include <optional>
#include <string>

#include "engine/snapshot_queue.h"
#include "engine/store_keeper.h"
#include "spillway/byte_buffer.h"
#include "spillway/worker_pool.h"
#include "storage/rdb/rdb_writer.h"

namespace spillway {

// Writes the whole data to an RDB file, from a snapshot and on a thread of its own, one file at a
// time. For the executor alone.
class SnapshotJob {
 public:
  struct Parts {
    FileSystem& files;
    const Store& store;
    SnapshotQueue& snapshots;
    const StoreKeeper& keeper;
  };

  struct Order {
    // It is deleted unless it is published.
    std::string draft_path;
    LogCut cut = LogCut::kAnywhere;
    RdbStyle style;
    // Runs on the job's thread once the draft is durable. It may throw StorageError.
    std::function<void(const StoreState& state)> publish;
    // Whether the file says where in the history of replication it was taken.
    bool names_point = false;
  };

  struct Outcome {
    // Empty if the file was published.
    std::string failure;
    // Of the snapshot.
    std::uint64_t keys = 0;
    std::uint64_t store_bytes = 0;
  };

  // What must stay free beside a draft, for the log to grow into meanwhile.
  static constexpr std::uint64_t kSpareBytes = 32 * kMiB;

  SnapshotJob(const char* thread_name, const Parts& parts)
      : parts_(parts), worker_(thread_name, 1) {}
  ~SnapshotJob() { cancelled_ = true; }

  // Only while it is not busy.
  void request(Order order);
  bool awaits_snapshot() const { return order_.has_value(); }
  // Until its outcome has been taken.
  bool busy() const { return awaits_snapshot() || outcome_.valid(); }

  // Each takes the outcome, if there is one. The last two wait for a file that is being written,
  // and one that is cancelled in time has none. While checkpoints fail, so does an order.
  std::optional<Outcome> poll();
  std::optional<Outcome> finish();
  std::optional<Outcome> cancel();

 private:
  void start(const Snapshot& snapshot, const StoreState& state);
  bool write(const Order& order, const Snapshot& snapshot, const StoreState& state) const;

  const Parts parts_;
  std::optional<Order> order_;
  std::uint64_t requests_ = 0;
  std::future<std::optional<Outcome>> outcome_;
  std::atomic<bool> cancelled_ = false;
  WorkerPool worker_;
};

}  // namespace spillway
