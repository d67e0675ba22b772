#include "tools/spillway/recovery.h"

#include <absl/cleanup/cleanup.h>

#include <memory>

#include "engine/components.h"
#include "engine/control.h"
#include "engine/import/store_builder.h"
#include "engine/replayer.h"
#include "keyspace/checkpoint.h"

namespace spillway::tool {

StoreState recover_store(DataDirectory& directory, const ImportJob& job) {
  Store& store = directory.store();
  const Settings settings = without_users(job.settings);

  // Stays null: a logged command asks nothing of a server.
  const std::unique_ptr<Components> no_server;
  const std::unique_ptr<ServerControl> control = make_control(no_server);
  const Services services(settings, job.clock, job.files, *control);
  Mailbox mailbox([] {});
  Databases databases(store, directory.opening_state(), settings);
  MemoryBudget budget(databases, store, settings.maxmemory_bytes);
  WorkerPool readers("fetch", settings.fetch_threads);
  Fetcher fetcher(databases, store, readers, mailbox);
  Warmer warmer(databases, store, readers, mailbox);
  // Their jobs use what is declared after them, and so destroyed first.
  const absl::Cleanup stop_readers = [&readers] { readers.stop(); };

  const Replayed replayed =
      replay_log({directory, databases, budget, fetcher, warmer, readers, services});
  if (replayed.tail.bytes > 0) {
    Checkpoint checkpoint = databases.seal();
    checkpoint.state.log_position = replayed.end;
    write_checkpoint(checkpoint, store, readers);
    databases.land(checkpoint);
  }
  return store.read_state().value();
}

}  // namespace spillway::tool
