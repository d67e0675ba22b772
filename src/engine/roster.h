#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "commands/services.h"
#include "engine/client.h"
#include "engine/committer.h"
#include "engine/executor.h"
#include "engine/memory_budget.h"
#include "engine/statistics.h"

namespace spillway {

// The connected clients: who they are, and when one must go. For the executor alone.
class Roster {
 public:
  struct Parts {
    const Services& services;
    Committer& committer;
    Executor& executor;
    const MemoryBudget& budget;
    TrafficStatistics& statistics;
  };

  explicit Roster(const Parts& parts) : parts_(parts) {}

  void add(Client& client);
  // Does nothing if it is gone already.
  void remove(Client& client);
  void remove_all();

  // Closes it once no command is under way, or after its reply if it asked for that itself.
  void dismiss(Client& client);
  bool any_dismissed() const { return !dismissed_.empty(); }
  void close_dismissed();

  void hold_push(Client& client) const { parts_.committer.hold_push(client); }
  bool unblock(Client& client, std::string_view error) const {
    return parts_.executor.interrupt(client, error);
  }

  // Dismisses it if it has more unsent replies than its class may, or holds more than all may.
  void limit_output(Client& client);
  // Dismisses those that are idle, slow or too large. It need not be called often.
  void patrol();

 private:
  void drop(Client& client, std::string_view reason);
  bool idle_too_long(const Client& client, UnixMillis now) const;
  // These are for `maxmemory-clients`.
  std::size_t memory_limit() const;
  std::size_t counted_bytes(const Client& client) const;
  void limit_memory();
  void evict(Client& client);

  const Parts parts_;
  std::uint64_t last_id_ = 0;
  std::vector<std::shared_ptr<Client>> dismissed_;
};

}  // namespace spillway
