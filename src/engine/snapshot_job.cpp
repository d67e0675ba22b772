#include "engine/snapshot_job.h"

#include <chrono>
#include <utility>

#include "rdb/snapshot_writer.h"

namespace spillway {
namespace {

StorageError no_room(const SnapshotJob::Order& order) {
  return StorageError{"the disk is short of room for " + order.draft_path};
}

}  // namespace

void SnapshotJob::request(Order order) {
  ensure(!busy(), "a second snapshot file was ordered while one is written");
  order_ = std::move(order);
  parts_.snapshots.request(
      [this, request = ++requests_](const Snapshot& snapshot, const StoreState& state) {
        if (order_ && request == requests_) start(snapshot, state);
      },
      order_->cut);
}

std::optional<SnapshotJob::Outcome> SnapshotJob::poll() {
  if (order_ && parts_.snapshots.failure) {
    order_.reset();
    return Outcome{.failure = *parts_.snapshots.failure};
  }
  const bool ended =
      outcome_.valid() && outcome_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  return ended ? finish() : std::nullopt;
}

std::optional<SnapshotJob::Outcome> SnapshotJob::finish() {
  return outcome_.valid() ? outcome_.get() : std::nullopt;
}

std::optional<SnapshotJob::Outcome> SnapshotJob::cancel() {
  order_.reset();
  cancelled_ = true;
  return finish();
}

void SnapshotJob::start(const Snapshot& snapshot, const StoreState& state) {
  cancelled_ = false;
  Outcome outcome{.store_bytes = parts_.store.usage().total_bytes};
  for (const StoredDatabase& database : state.databases) outcome.keys += database.counts.keys;
  // It takes the place of an older file, so it may use the room that is kept for compaction.
  const bool has_room = parts_.keeper.free_bytes() > outcome.store_bytes + kSpareBytes;
  outcome_ = worker_.run([this, order = *std::exchange(order_, std::nullopt), snapshot, state,
                          has_room, outcome]() mutable -> std::optional<Outcome> {
    try {
      if (!has_room) throw no_room(order);
      if (!write(order, snapshot, state)) return std::nullopt;
    } catch (const StorageError& error) {
      outcome.failure = error.what();
    }
    return outcome;
  });
}

bool SnapshotJob::write(const Order& order, const Snapshot& snapshot,
                        const StoreState& state) const {
  FileSystem& files = parts_.files;
  rdb::WriteOptions options{.style = order.style};
  if (const ReplicationPoint& point = state.replication; order.names_point) {
    options.aux = {{"repl-stream-db", std::to_string(point.database)},
                   {"repl-id", point.id},
                   {"repl-offset", std::to_string(point.offset)}};
  }
  // The store's size does not bound the file's, and the log must never find the disk full.
  options.report_progress = [&](const rdb::Written&) {
    if (files.free_bytes(order.draft_path) < kSpareBytes) throw no_room(order);
  };
  try {
    if (rdb::write_snapshot(files.open(order.draft_path, OpenMode::kReplace), parts_.store,
                            snapshot, state, cancelled_, options)) {
      order.publish(state);
      return true;
    }
  } catch (const StorageError&) {
    files.remove(order.draft_path);
    throw;
  }
  files.remove(order.draft_path);
  return false;
}

}  // namespace spillway
