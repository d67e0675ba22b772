#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/checkpointer.h"
#include "engine/client.h"
#include "engine/committer.h"
#include "engine/executor.h"
#include "engine/fetcher.h"
#include "engine/roster.h"
#include "engine/served.h"
#include "engine/statistics.h"
#include "engine/write_gate.h"

namespace spillway {

// Takes each client's requests through parse, fetch, execute and commit, and parks the client where
// that would hold up the others. For the executor alone.
class Scheduler {
 public:
  struct Parts {
    Databases& databases;
    Fetcher& fetcher;
    Committer& committer;
    Checkpointer& checkpointer;
    const WriteGate& gate;
    const Admission& admission;
    const CommandNames& names;
    Executor& executor;
    Roster& roster;
    TrafficStatistics& statistics;
    const Services& services;
  };

  explicit Scheduler(const Parts& parts) : parts_(parts) {}

  Served serve(Client& client);
  // Gives parked clients another try. True if one should have another straight away.
  bool resume_parked();
  std::size_t paused_clients() const { return paused_.size(); }
  // No request runs after this, but for those of replicas.
  void stop() { stopped_ = true; }
  bool stopped() const { return stopped_; }

 private:
  using Clients = std::vector<std::shared_ptr<Client>>;

  Served run_requests(Client& client, std::uint64_t yield_at);
  bool parse_batch(Client& client) const;
  static void note_done(Client& client, std::size_t end_byte);
  // These return false if they parked the client.
  static bool park(Client& client, Clients& parked);
  bool prepare(Client& client);
  bool prepare_key_counts(Client& client);
  bool prepare_scan_order(Client& client, Preparation preparation);
  bool run_prepared(Client& client, std::uint64_t yield_at);
  // What is done with a request before it runs.
  enum class Verdict : std::uint8_t { kRun, kRejected, kParked };
  // Those of the whole transaction, for its EXEC.
  static std::size_t next_request_bytes(const Client& client);
  Verdict admit(Client& client, const CommandSpec& spec, const Arguments& args,
                std::size_t& admitted_bytes);
  void reject_unknown(Client& client, const Request& request) const;

  const Parts parts_;
  Clients awaiting_gate_;
  Clients awaiting_counts_;
  // Writers of many keys, who would keep those from their counts.
  Clients behind_counts_;
  Clients awaiting_turn_;
  Clients paused_;
  bool stopped_ = false;
};

}  // namespace spillway
