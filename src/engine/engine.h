#pragma once

#include <cstddef>
#include <future>
#include <memory>

#include "commands/services.h"
#include "config/settings.h"
#include "engine/client.h"
#include "engine/host.h"
#include "engine/served.h"
#include "engine/statistics.h"
#include "spillway/clock.h"
#include "storage/file/file_system.h"

namespace spillway {

struct Components;
struct Observation;

// The database without its sockets. The thread that makes it is the executor, and the only one that
// may call it. That thread serves the clients that have input, and then takes a turn.
class Engine {
 public:
  // The longest that the executor should go without a turn.
  static constexpr std::chrono::milliseconds kTickPeriod{10};

  // Recovers `settings.dir`, or throws StorageError or SettingError.
  Engine(Settings settings, FileSystem& files, const Clock& clock, Host& host);
  // Without `close`, leaves the files as a crash would.
  ~Engine();

  const Settings& settings() const;
  ReplyRoom& reply_room();
  TrafficStatistics& statistics();
  const Services& services() const;

  void admit(Client& client);
  Served serve(Client& client);
  // For a client that has gone away.
  void forget(Client& client);
  // Commits what has run, takes in what other threads have finished, resumes clients, and does a
  // slice of background work. True if another turn should follow at once.
  bool take_turn();

  // Any thread may call this one. A turn gives the answer, unless a script is running.
  std::future<Observation> observe();

  // As SHUTDOWN does. Turns must go on until it is `shutting_down`.
  void request_stop();
  // Whether a stop was asked for, and the replicas have caught up or have had their time.
  bool shutting_down() const;
  // Releases the last replies, checkpoints, and leaves a log that Redis loads. A StorageError means
  // that the next start has more to replay, and no more than that.
  void close();

 private:
  std::unique_ptr<ServerControl> control_;
  std::unique_ptr<Components> parts_;
};

}  // namespace spillway
