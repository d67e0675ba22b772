#pragma once

#include <vector>

#include "keyspace/generation.h"
#include "keyspace/page_changes.h"
#include "spillway/worker_pool.h"
#include "storage/store/store.h"

namespace spillway {

// All that changed between two seals. It is made by the executor, written by another thread, and
// handed back to be landed; the generations that it points to stay as they are until then.
struct Checkpoint {
  struct Part {
    KeyspaceId keyspace = 0;
    const Generation* generation = nullptr;
    // What its blind writes replaced. Known once it is written.
    KeyCounts replaced;
  };

  // Its counts include what the blind writes replaced until it is written, and are exact after.
  StoreState state;
  // In rising order of keyspace.
  std::vector<Part> parts;
  std::vector<KeyspaceId> dropped;
  // Once it is written, its dropped objects include those of blind writes and dropped keyspaces.
  PageChanges pages;
};

// Sorts the changes, learns through `readers` what blind writes replaced, and adds it all to the
// store at once. The log must be synced up to its position. After a StorageError nothing has
// changed, and it may be tried again.
void write_checkpoint(Checkpoint& checkpoint, Store& store, WorkerPool& readers);

}  // namespace spillway
