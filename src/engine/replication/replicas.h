#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string_view>

#include "commands/services.h"
#include "engine/replication/history.h"
#include "engine/replication/replica.h"
#include "engine/snapshot_job.h"

namespace spillway {

// Those that follow us: brings each up to date, and sends it the stream as far as that is synced.
// For the executor alone.
class Replicas {
 public:
  struct Syncs {
    std::uint64_t full = 0;
    std::uint64_t partial = 0;
    std::uint64_t partial_refused = 0;
  };

  Replicas(History& history, const Committer& committer, const SnapshotJob::Parts& job,
           const Services& services);

  // What a connection says of itself before it asks to sync.
  ReplicaTraits& traits_of(const Session& session) { return announced_[session.id]; }
  // Makes a replica of it. `known` is what it has, if it sent PSYNC.
  void add(Session& session, const std::optional<ReplicationPoint>& known);
  void note_acknowledgement(const Session& session, std::uint64_t offset,
                            std::uint64_t durable_offset);
  void drop_all(std::string_view reason);

  // Each turn. True if another should follow at once.
  bool advance(UnixMillis now);
  // About once a second.
  void patrol(UnixMillis now);

  const std::list<Replica>& all() const { return replicas_; }
  bool writing_file() const { return job_.busy(); }
  // The earliest place in the stream that one of them may still need.
  std::uint64_t needed_from() const;
  Syncs syncs;

 private:
  static void drop(const Replica& replica, std::string_view reason);
  void order_file();
  void hand_out_file(const SnapshotJob::Outcome& outcome, UnixMillis now);

  History& history_;
  const Committer& committer_;
  const Services& services_;
  std::map<std::uint64_t, ReplicaTraits> announced_;
  std::list<Replica> replicas_;
  // The job's thread fills it in.
  std::shared_ptr<SyncFile> coming_;
  SnapshotJob job_;
};

}  // namespace spillway
