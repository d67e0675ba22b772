#include "rdb/snapshot_writer.h"

#include <array>
#include <utility>

#include "rdb/snapshot_body.h"
#include "rdb/value_writers.h"

namespace spillway::rdb {

bool write_snapshot(std::unique_ptr<File> file, const Store& store, const Snapshot& snapshot,
                    const StoreState& state, const std::atomic<bool>& cancelled) {
  constexpr std::array kWriters = {write_string, write_hash, write_list,
                                   write_set,    write_zset, write_stream};
  RdbWriter out(std::move(file));
  for (const StoredDatabase& database : state.databases) {
    if (database.counts.keys == 0) continue;
    out.select_database(database.index, database.counts.keys, database.counts.expiring);
    for (HeadCursor heads(snapshot, database.keyspace, {}, Walk::kLong); heads.valid();
         heads.next()) {
      if (cancelled.load(std::memory_order_relaxed)) return false;
      SnapshotBody body(store, snapshot, heads.head(), cancelled);
      try {
        kWriters[static_cast<std::size_t>(body.head().type)](out, heads.key().name, body);
      } catch (const SnapshotBody::Cancelled&) {
        return false;
      }
    }
  }
  out.finish();
  return true;
}

}  // namespace spillway::rdb
