#include "engine/admission.h"

#include <fmt/core.h>

#include "commands/scripting/scripts.h"

namespace spillway {

bool only_deletes_keys(const CommandSpec& spec) {
  return spec.name == "del" || spec.name == "unlink" || spec.name.starts_with("flush");
}

std::optional<std::string> Admission::refusal(const Session& session, const CommandSpec& spec,
                                              const Arguments& args, Flag flags) const {
  if (awaits_password(session) && !spec.has(Flag::kNoAuth)) {
    return "NOAUTH Authentication required.";
  }
  if (auto error = services_.access->refusal(session, spec, args, Origin::kClient)) return error;
  if (auto error = refusal(session, flags | spec.flags, only_deletes_keys(spec))) return error;
  if (standing_.stale && spec.name == "exec" && session.transaction) {
    // The link may have gone down since its commands were queued.
    std::optional<std::string> error;
    session.transaction->for_each([&](const CommandSpec& each, const Arguments& /*its_args*/) {
      if (!error) error = refusal(session, each.flags);
    });
    if (error) return error;
  }
  if (session.subscriptions > 0 && session.link->protocol() == resp::Protocol::kResp2 &&
      !spec.has(Flag::kWhileSubscribed)) {
    return fmt::format(
        "ERR Can't execute '{}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are "
        "allowed in this context",
        spec.name);
  }
  if (!busy.empty()) {
    // Nothing can be saved beside a script, and a stop drops its writes.
    const bool may_save =
        spec.name == "shutdown" && !args.mentions(1, "nosave") && !args.mentions(1, "abort");
    if (may_save || !spec.has(Flag::kAllowBusy)) return busy;
  }
  if ((session.role == Role::kMonitor || session.role == Role::kReplica) &&
      spec.has(Flag::kWrite | Flag::kReadOnly | Flag::kMayWrite)) {
    return "ERR Replica can't interact with the keyspace";
  }
  return std::nullopt;
}

std::optional<std::string> Admission::refusal(const Session& session, Flag flags,
                                              bool deletes_keys) const {
  if (session.role == Role::kPrimary) return std::nullopt;
  if (has_any(flags, Flag::kWrite)) {
    if (auto error = gate_.refusal(has_any(flags, Flag::kDenyOom), deletes_keys)) return error;
    if (standing_.too_few_replicas) return "NOREPLICAS Not enough good replicas to write.";
    if (standing_.following && services_.settings.replica_read_only) {
      return "READONLY You can't write against a read only replica.";
    }
  }
  if (standing_.stale && !has_any(flags, Flag::kStale)) {
    return "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.";
  }
  return std::nullopt;
}

bool Admission::paused(const Session& session, const CommandSpec& spec,
                       const Arguments& args) const {
  const std::optional<Pause>& pause = services_.sessions->pause;
  if (!pausing() || session.role == Role::kReplica) return false;
  const auto writes = [&](const CommandSpec& each, const Arguments& its_args) {
    if (!each.has(Flag::kMayWrite)) return each.has(Flag::kWrite);
    return !has_any(each.acl, Acl::kScripting) || services_.scripts->may_write(each, its_args);
  };
  bool held = (pause && pause->reads_too) || writes(spec, args);
  if (spec.name == "exec" && session.transaction) {
    session.transaction->for_each([&](const CommandSpec& each, const Arguments& its_args) {
      held = held || writes(each, its_args);
    });
  }
  return held;
}

}  // namespace spillway
