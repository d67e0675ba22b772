#pragma once

#include <optional>
#include <string>

#include "commands/access/access_control.h"
#include "commands/sessions.h"
#include "engine/write_gate.h"

namespace spillway {

// A full disk refuses these last.
bool only_deletes_keys(const CommandSpec& spec);

// Whether a request may run, given who sends it and the state of the server. For the executor
// alone.
class Admission {
 public:
  Admission(const Services& services, const WriteGate& gate) : services_(services), gate_(gate) {}

  // While a command overruns its time: the error for those that may not run beside it.
  std::string busy;
  // Writes wait meanwhile.
  bool failing_over = false;

  // As a primary or a replica.
  struct Standing {
    bool following = false;
    // Its data is old, and may not be served.
    bool stale = false;
    bool too_few_replicas = false;
  };
  void set_standing(Standing standing) { standing_ = standing; }
  bool pausing() const { return failing_over || services_.sessions->pause; }
  // Whether no client may log even the expiry of a key that it meets.
  bool holds_writes() const { return pausing() || gate_.disk_full(); }
  // Whether overdue keys must stay, for now or for the primary to delete.
  bool suspends_expiry() const { return holds_writes() || standing_.following; }

  // If so, only the write gate can hold up its requests.
  bool unhindered(const Session& session) const {
    return AccessControl::unrestricted(session) && session.subscriptions == 0 &&
           session.role == Role::kNormal && busy.empty() && !suspends_expiry() &&
           !standing_.too_few_replicas;
  }
  bool awaits_password(const Session& session) const {
    return !session.authenticated && !services_.access->open_to_all();
  }
  // `flags` are what running it may do: see Executor::effective_flags.
  std::optional<std::string> refusal(const Session& session, const CommandSpec& spec,
                                     const Arguments& args, Flag flags) const;
  // The part of that which does not depend on the command's name.
  std::optional<std::string> refusal(const Session& session, Flag flags,
                                     bool deletes_keys = false) const;
  // Whether it must wait for the end of a pause.
  bool paused(const Session& session, const CommandSpec& spec, const Arguments& args) const;

 private:
  const Services& services_;
  const WriteGate& gate_;
  Standing standing_;
};

}  // namespace spillway
