#pragma once

#include <future>
#include <memory>
#include <string>

#include "commands/server_control.h"
#include "commands/services.h"
#include "engine/fetcher.h"
#include "engine/import/import.h"
#include "engine/memory_budget.h"

namespace spillway {

struct Components;

// For work without clients, which should need no ACL file.
Settings without_users(Settings settings);

// Databases over a store that no server has yet. They have no log, so the store is of no use until
// `finish` has returned. Failures throw StorageError.
class StoreBuilder {
 public:
  // Opens the store in `directory`, or creates it.
  StoreBuilder(const ImportJob& job, const std::string& directory);
  ~StoreBuilder();

  Store& store() { return store_; }
  // The store's when it was opened. A new one has log position 0.
  const StoreState& opening_state() const { return opening_state_; }
  Databases& databases() { return databases_; }
  Fetcher& fetcher() { return fetcher_; }
  const Services& services() const { return services_; }

  // Call it between units, after about each MiB of changes. Checkpoints are written meanwhile.
  void keep_within_memory();
  // After keys have gone straight to the store.
  void fit_cache() { budget_.fit_cache(store_.usage()); }
  // Returns the store's state.
  StoreState finish(Lineage lineage, const LogPosition& position);

 private:
  void start_checkpoint();
  void land_checkpoint();

  const Clock& clock_;
  const Settings settings_;
  // Stays null: a logged command asks nothing of a server.
  const std::unique_ptr<Components> no_server_;
  const std::unique_ptr<ServerControl> control_;
  const Services services_;
  Mailbox mailbox_{[] {}};
  Store store_;
  const StoreState opening_state_;
  Databases databases_{store_, opening_state_, settings_};
  MemoryBudget budget_{databases_, store_, settings_.maxmemory_bytes};
  WorkerPool readers_{"fetch", settings_.fetch_threads};
  Fetcher fetcher_{databases_, store_, readers_, mailbox_};
  Checkpoint checkpoint_;
  // Valid while that is being written.
  std::future<void> written_;
  WorkerPool writer_{"checkpointer", 1};
};

}  // namespace spillway
