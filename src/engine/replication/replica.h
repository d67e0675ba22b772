#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "commands/replication/replication_control.h"
#include "engine/client.h"
#include "engine/replication/backlog.h"

namespace spillway {

// The whole data as an RDB file without a name, and where the stream goes on from it.
struct SyncFile {
  std::unique_ptr<File> file;
  std::uint64_t bytes = 0;
  ReplicationPoint point;
};

// One of our replicas, and what it is still to be sent.
struct Replica {
  enum class Stage : std::uint8_t { kAwaitsTurn, kAwaitsFile, kTakesFile, kOnline };

  // Sends what its socket takes, of the file and then of the stream up to `until`. True if it would
  // take more at once. Throws StorageError.
  bool feed(const Backlog& backlog, std::uint64_t until, UnixMillis now);
  void begin_file(std::shared_ptr<const SyncFile> ready);
  void send(std::string_view bytes) const;

  std::shared_ptr<Client> client;
  ReplicaTraits traits;
  // It has sent PSYNC, and so will acknowledge.
  bool acknowledges = true;
  Stage stage = Stage::kAwaitsTurn;
  std::shared_ptr<const SyncFile> file;
  std::uint64_t file_offset = 0;
  // In the stream, which is kept from here on.
  std::uint64_t next_offset = 0;
  // 0 until it has loaded the data. No history is that short.
  std::uint64_t acknowledged = 0;
  std::uint64_t acknowledged_durably = 0;
  UnixMillis heard_at;
  // As of the last patrol.
  std::uint64_t received_bytes = 0;

 private:
  void read_file();
};

}  // namespace spillway
