#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "commands/activity/activity.h"
#include "commands/command_table.h"
#include "engine/admission.h"
#include "engine/blocked_clients.h"
#include "engine/client.h"
#include "engine/committer.h"
#include "engine/page_fetcher.h"
#include "engine/statistics.h"

namespace spillway {

enum class Executed : std::uint8_t {
  kDone,
  // Its reply will come when a key changes or its time is up, and the client is then resumed.
  kBlocked,
  // It has done nothing. The client is resumed, to run it again, once some pages are in memory.
  kAwaitsPages,
  // It has only deleted what was overdue, and must run again when writes may go on.
  kUnfinished,
};

// Runs one request at a time as a unit, or queues it in its client's transaction, and then serves
// the blocked clients that it has made ready. For the executor thread alone.
class Executor {
 public:
  struct Parts {
    Databases& databases;
    PageFetcher& page_fetcher;
    Committer& committer;
    const Admission& admission;
    TrafficStatistics& statistics;
    const Services& services;
  };

  explicit Executor(const Parts& parts) : parts_(parts), blocked_(parts.databases.watches()) {}

  // What running a request may do, which for EXEC is what its commands may.
  Flag effective_flags(const Client& client, const CommandSpec& spec) const {
    if (!client.session.transaction) return spec.flags;
    return &spec == exec_ ? client.session.transaction->flags() : Flag::kNone;
  }
  // Before a run of requests. Each one's time is counted from the end of the one before.
  void start_timing() {
    settle_timing();
    last_tick_ = ticks_now();
    timed_ = nullptr;
  }
  // After it, and before another command.
  void settle_timing() {
    if (activity_.has_untimed_calls()) activity_.share_time(lap(), 0);
  }
  Executed execute(Client& client, const CommandSpec& spec, const Arguments& args, UnixMillis now);
  // For a request that may not run, which spoils a transaction. `spec` is null if it names none.
  void reject(Client& client, const CommandSpec* spec, std::string_view error);
  // The newest commit that the replies since the last call depend on.
  CommitNumber take_dependency() { return std::exchange(depends_on_, 0); }
  // Keeps the state of the command under way while `serve` runs others.
  void set_aside(absl::FunctionRef<void()> serve);

  // Serves the blocked clients that the last command has made ready.
  void serve_ready(UnixMillis now) {
    if (blocked_.any_key_changed()) [[unlikely]] {
      serve_blocked(now);
    }
  }
  // See Link::unblock.
  bool interrupt(Client& client, std::string_view error);
  // The same for all that do more than read, who are then closed.
  void interrupt_writers(std::string_view error);
  // Answers blocked clients whose time is up, or whose keys changed by themselves.
  void tick();
  // Those that were blocked and have their replies, and must be resumed.
  std::vector<std::shared_ptr<Client>> take_unblocked() { return std::exchange(unblocked_, {}); }
  bool any_unblocked() const { return !unblocked_.empty(); }
  void forget(const Client& client) { blocked_.remove(client); }
  const BlockedClients& blocked() const { return blocked_; }

 private:
  Ticks lap() {
    const Ticks began = std::exchange(last_tick_, ticks_now());
    return last_tick_ - began;
  }
  void queue(Client& client, const CommandSpec& spec, const Arguments& args);
  Executed attempt(Client& client, const CommandSpec& spec, const Arguments& args, UnixMillis now);
  // Sets `wait` if it has blocked.
  void run(Client& client, const CommandSpec& spec, CommandContext& context, std::uint64_t start,
           std::optional<Wait>& wait);
  void guard_expiry(Unit& unit, Flag flags) const;
  void take_back(Client& client, std::uint64_t start, Unit& unit) const;
  void begin_reply(Client& client) const;
  void end_reply(Client& client) const;
  void serve_blocked(UnixMillis now);
  std::optional<Wait> retry(Client& client, const CommandSpec& spec, const Arguments& args,
                            UnixMillis now);
  void unblock(Client& client);
  void reply_error(Client& client, std::string_view error) const;

  const Parts parts_;
  Activity& activity_ = *parts_.services.activity;
  Sessions& sessions_ = *parts_.services.sessions;
  const CommandSpec* const exec_ = command_named("exec")->spec;
  BlockedClients blocked_;
  std::vector<std::shared_ptr<Client>> unblocked_;
  CommitNumber depends_on_ = 0;
  Ticks last_tick_ = 0;
  // The last command that was timed in this run of requests.
  const CommandSpec* timed_ = nullptr;
  // Empty between requests. Clearing a new one for each would take 2% of a GET.
  std::optional<Wait> wait_;
};

}  // namespace spillway
