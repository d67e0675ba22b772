#pragma once

#include "storage/store/store.h"

// Compaction beyond what RocksDB does by itself, which goes by size alone. These block, and throw
// StorageError.
namespace spillway {

// Compacts each family in which a good part is deleted keys, or keyspaces that `state` no longer
// has. They would otherwise stay for as long as little is written.
void reclaim_space(Store& store, const StoreState& state);

// Merges sorted runs, since a read may have to ask each. It rewrites at most twice as many bytes as
// checkpoints have written.
void merge_runs(Store& store);

// Makes both give up, now and for good. Any thread may call.
void stop_compacting(Store& store);

}  // namespace spillway
