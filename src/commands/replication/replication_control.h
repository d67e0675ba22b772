#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.h"
#include "spillway/clock.h"
#include "storage/store/store_state.h"

namespace spillway {

struct Session;

// What a replica says of itself.
struct ReplicaTraits {
  enum class Program : std::uint8_t { kRedis, kValkey, kSpillway };

  // Where it listens.
  std::string host;
  std::uint16_t port = 0;
  Program program = Program::kRedis;
  bool wants_only_file = false;
};

struct FailoverOrder {
  // Or else the first replica to catch up.
  std::optional<Endpoint> target;
  std::optional<UnixMillis> deadline;
  // It goes ahead at the deadline, and what the target lacks is lost.
  bool forced = false;
};

// Stages are in Redis's words.
struct ReplicationStatus {
  struct Primary {
    Endpoint endpoint;
    std::string_view stage;
    std::uint64_t received_offset = 0;
    std::string failure;
    // -1 if there is no link, or has never been one.
    std::int64_t silent_seconds = -1;
    std::int64_t down_seconds = -1;
    std::uint64_t file_bytes = 0;
    std::uint64_t received_file_bytes = 0;
  };
  struct Replica {
    Endpoint endpoint;
    std::string_view stage;
    std::uint64_t offset = 0;
    std::int64_t lag_seconds = 0;
  };

  std::string id;
  std::uint64_t offset = 0;
  std::optional<ReplicationPoint> origin;
  std::optional<Primary> primary;
  std::vector<Replica> replicas;
  std::size_t good_replicas = 0;
  std::string_view failover = "no-failover";
  bool has_backlog = false;
  std::uint64_t backlog_bytes = 0;
  std::size_t backlog_memory_bytes = 0;
  std::uint64_t full_syncs = 0;
  std::uint64_t partial_syncs = 0;
  std::uint64_t refused_partial_syncs = 0;
};

// What commands may ask of replication. A refusal is thrown as a CommandError.
class ReplicationControl {
 public:
  // Who has a commit.
  struct Reach {
    bool synced = false;
    std::size_t replicas = 0;
    std::size_t synced_replicas = 0;
  };

  // Nothing makes us a primary.
  virtual void follow(const std::optional<Endpoint>& primary) = 0;
  // Whether we have stopped following, on meeting what we cannot apply.
  virtual bool has_given_up() const = 0;
  // Our primary asks how far we are.
  virtual void acknowledge() = 0;

  virtual ReplicaTraits& traits_of(const Session& session) = 0;
  // `known` is how far it is, if it has sent PSYNC.
  virtual void add_replica(Session& session, const std::optional<ReplicationPoint>& known) = 0;
  virtual void note_acknowledgement(const Session& session, std::uint64_t offset,
                                    std::uint64_t durable_offset) = 0;

  virtual Reach reach_of(CommitNumber commit) const = 0;
  // Someone waits for it to be synced, and perhaps for word from the replicas.
  virtual void hasten(CommitNumber commit, bool replicas) = 0;

  virtual void start_failover(const FailoverOrder& order) = 0;
  virtual void abort_failover(std::string_view reason) = 0;
  // Our primary, whose history has this id, hands its role over.
  virtual void take_over(std::string_view id) = 0;

  virtual ReplicationStatus status() = 0;

 protected:
  ~ReplicationControl() = default;
};

}  // namespace spillway
