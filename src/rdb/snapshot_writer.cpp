#include "rdb/snapshot_writer.h"

#include <algorithm>
#include <future>

#include "rdb/snapshot_body.h"
#include "rdb/value_writers.h"
#include "storage/store/head_batch.h"

namespace spillway::rdb {
namespace {

// Both walks throw SnapshotBody::Cancelled.
struct SnapshotWalks {
  const Store& store;
  const Snapshot& snapshot;
  const StoreState& state;
  const std::atomic<bool>& cancelled;

  // Reading them takes as long as writing them, so another thread does that meanwhile.
  template <typename Visit>
  void visit_keys(const StoredDatabase& database, Visit visit) const {
    HeadCursor heads(snapshot, database.keyspace, {}, Walk::kLong);
    const auto read = [&](HeadBatch& batch) { batch.read(heads, kMiB, 8192); };
    HeadBatch current;
    HeadBatch next;
    for (read(current); !current.items().empty(); std::swap(current, next)) {
      if (cancelled.load(std::memory_order_relaxed)) throw SnapshotBody::Cancelled();
      std::future<void> next_read = std::async(read, std::ref(next));
      for (const auto& [name, head] : current.items()) {
        SnapshotBody body(store, snapshot, head, cancelled);
        visit(name, body);
      }
      next_read.get();
    }
  }

  unsigned find_version(const RdbStyle& style) const {
    unsigned version = kCommonVersion;
    for (const StoredDatabase& database : state.databases) {
      visit_keys(database, [&](std::string_view name, Body& body) {
        version = std::max(version, oldest_version(style, name, body));
      });
    }
    return version;
  }

  Written write(RdbWriter& out, const WriteOptions& options) const {
    for (const auto& [name, text] : options.aux) out.put_aux(name, text);
    for (const std::string& source : *state.libraries) out.put_library(source);
    std::uint64_t keys = 0;
    // A sparse value may take far more bytes than it has pages.
    out.after_write = [&] {
      if (cancelled.load(std::memory_order_relaxed)) throw SnapshotBody::Cancelled();
      if (options.report_progress) options.report_progress({out.version(), keys, out.size()});
    };
    for (const StoredDatabase& database : state.databases) {
      if (database.counts.keys == 0) continue;
      out.select_database(database.index, database.counts.keys, database.counts.expiring);
      visit_keys(database, [&](std::string_view name, Body& body) {
        write_value(out, name, body);
        ++keys;
      });
    }
    out.finish();
    return {out.version(), keys, out.size()};
  }
};

}  // namespace

std::optional<Written> write_snapshot(std::unique_ptr<File> file, const Store& store,
                                      const Snapshot& snapshot, const StoreState& state,
                                      const std::atomic<bool>& cancelled,
                                      const WriteOptions& options) {
  try {
    RdbWriter out(std::move(file), options.style);
    return SnapshotWalks{store, snapshot, state, cancelled}.write(out, options);
  } catch (const SnapshotBody::Cancelled&) {
    return std::nullopt;
  }
}

std::optional<Written> write_snapshot(RdbWriter::Sink sink, const Store& store,
                                      const Snapshot& snapshot, const StoreState& state,
                                      const std::atomic<bool>& cancelled,
                                      const WriteOptions& options) {
  try {
    const SnapshotWalks walks{store, snapshot, state, cancelled};
    RdbWriter out(std::move(sink), walks.find_version(options.style), options.style);
    return walks.write(out, options);
  } catch (const SnapshotBody::Cancelled&) {
    return std::nullopt;
  }
}

}  // namespace spillway::rdb
