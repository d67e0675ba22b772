#pragma once

#include <atomic>
#include <memory>

#include "storage/store/cursors.h"

namespace spillway::rdb {

// Writes all that a snapshot holds as an RDB file, and syncs it. `state` is the snapshot's. Returns
// false if it was cancelled first, and throws StorageError.
bool write_snapshot(std::unique_ptr<File> file, const Store& store, const Snapshot& snapshot,
                    const StoreState& state, const std::atomic<bool>& cancelled);

}  // namespace spillway::rdb
