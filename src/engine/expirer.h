#pragma once

#include <cstdint>

#include "engine/committer.h"
#include "engine/mailbox.h"
#include "keyspace/databases.h"
#include "spillway/clock.h"
#include "spillway/worker_pool.h"

namespace spillway {

// Deletes overdue keys and hash fields that nobody asks for, soonest first: those not yet
// checkpointed from their generation's schedule, and the rest, hot or cold, from the store's expiry
// records. For the executor alone.
class Expirer {
 public:
  Expirer(Databases& databases, const Store& store, Committer& committer, WorkerPool& readers,
          Mailbox& mailbox, const Clock& clock);

  // While nothing may be written.
  bool suspended = false;
  void enable(bool enabled) { enabled_ = enabled; }
  // Does a slice of the work. True if there is more to do right now.
  bool expire_some();

 private:
  struct Records;

  bool expire_slice();
  void note_failure(std::string_view reason);
  void read_records(const Keyspace& keyspace, UnixMillis now);
  void act_on(const Records& records);

  Databases& databases_;
  const Store& store_;
  Committer& committer_;
  WorkerPool& readers_;
  Mailbox& mailbox_;
  const Clock& clock_;
  bool enabled_ = true;
  std::size_t slice_keys_ = 0;
  bool reading_ = false;
  Instant retry_at_;
};

}  // namespace spillway
