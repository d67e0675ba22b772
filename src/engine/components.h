#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <utility>

#include "engine/base_rewriter.h"
#include "engine/checkpointer.h"
#include "engine/committer.h"
#include "engine/data_directory.h"
#include "engine/expirer.h"
#include "engine/fetcher.h"
#include "engine/file_pinner.h"
#include "engine/gauges.h"
#include "engine/host.h"
#include "engine/import/take_over.h"
#include "engine/mailbox.h"
#include "engine/memory_budget.h"
#include "engine/replayer.h"
#include "engine/replication/replication.h"
#include "engine/saver.h"
#include "engine/scheduler.h"
#include "engine/store_keeper.h"
#include "engine/warmer.h"
#include "engine/write_gate.h"
#include "spillway/fast_random.h"

namespace spillway {

// The engine's parts, wired together. They are built in this order, which makes it the order of
// recovery. Only the engine and INFO see them all.
struct Components {
  Components(Settings initial, FileSystem& file_system, const Clock& time, Host& owner,
             ServerControl& control)
      : settings(std::move(initial)),
        files(file_system),
        clock(time),
        host(owner),
        services(settings, time, file_system, control),
        mailbox([&owner] { owner.request_turn(); }) {}

  Settings settings;
  FileSystem& files;
  const Clock& clock;
  Host& host;
  const Services services;
  const CommandNames names{settings};
  const Instant started_at = clock.instant();
  const std::uint64_t run_seed = random_seed();
  TrafficStatistics statistics;
  Gauges gauges{statistics, *services.activity, clock};
  Instant next_tick;
  Instant next_patrol;
  // If there are `save` rules. SHUTDOWN sees to that itself.
  bool saves_at_stop = true;
  ReplyRoom reply_room{files, settings.dir};
  Mailbox mailbox;

  DataDirectory directory{files, take_over_directory(files, clock, settings),
                          MemoryBudget::kCacheBytesMin};
  Store& store = directory.store();
  Databases databases{store, directory.opening_state(), settings};
  MemoryBudget budget{databases, store, settings.maxmemory_bytes};
  WorkerPool readers{"fetch", settings.fetch_threads};
  Fetcher fetcher{databases, store, readers, mailbox};
  Warmer warmer{databases, store, readers, mailbox};
  const Replayed replayed =
      replay_log({directory, databases, budget, fetcher, warmer, readers, services});

  LogWriter log{
      directory.aof(), directory.opening_state().lineage, replayed.end.commit, settings.appendfsync,
      clock,           [this] { mailbox.wake(); }};
  Committer committer{log, databases.ledger(), replayed.tail};
  Expirer expirer{databases, store, committer, readers, mailbox, clock};
  StoreKeeper keeper{files, settings.dir, store, mailbox};
  SnapshotQueue snapshots;
  BaseRewriter rewriter{{files, store, snapshots, keeper}, directory.aof(), log, settings, clock};
  Saver saver{{files, store, snapshots, keeper}, databases.ledger(), settings, clock};
  Checkpointer checkpointer{{databases, directory, log, committer, snapshots, rewriter, keeper,
                             readers, mailbox, settings, clock}};
  FilePinner pinner{{directory, settings.dir, log, *services.sessions, mailbox, clock}};
  WriteGate gate{checkpointer, committer, keeper, budget, databases.ledger()};
  PageFetcher page_fetcher{databases, readers, mailbox};
  Admission admission{services, gate};
  Executor executor{{databases, page_fetcher, committer, admission, statistics, services}};
  Roster roster{{services, committer, executor, budget, statistics}};
  Scheduler scheduler{{databases, fetcher, committer, checkpointer, gate, admission, names,
                       executor, roster, statistics, services}};
  Replication replication{*this};
};

}  // namespace spillway
