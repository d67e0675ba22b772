#include "commands/client/client_description.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "commands/access/access_control.h"
#include "commands/client/tracking.h"
#include "commands/pubsub/channels.h"

namespace spillway {
namespace {

std::string flag_letters(const Session& session, const Tracking::Tracker* tracker, bool blocked,
                         UnixMillis now) {
  const std::pair<bool, char> flags[] = {
      {session.role == Role::kMonitor, 'O'},
      {session.role == Role::kReplica, 'S'},
      {session.role == Role::kPrimary, 'M'},
      {session.subscriptions > 0, 'P'},
      {session.transaction.has_value(), 'x'},
      {blocked, 'b'},
      {tracker != nullptr, 't'},
      {tracker != nullptr && tracker->redirect_broken, 'R'},
      {tracker != nullptr && tracker->mode == Tracking::Mode::kBroadcast, 'B'},
      {session.watched.changed(now), 'd'},
      {session.closing, 'c'},
      {session.unix_socket, 'U'},
      {session.no_evict, 'e'},
      {session.no_touch, 'T'}};
  std::string letters;
  for (const auto& [set, letter] : flags) {
    if (set) letters += letter;
  }
  return letters.empty() ? "N" : letters;
}

}  // namespace

std::size_t client_memory_bytes(const Services& services, const Session& session) {
  constexpr std::size_t kWatchBytes = 256;
  const Tracking::Tracker* const tracker = services.tracking->find(session);
  return session.link->usage().memory_bytes + services.channels->memory_bytes(session) +
         session.watched.size() * kWatchBytes + (tracker != nullptr ? tracker->memory_bytes() : 0);
}

std::string describe_client(const Services& services, const Session& session) {
  const UnixMillis now = services.clock.now();
  const auto seconds_since = [&](UnixMillis time) {
    return (now - time) / std::chrono::seconds(1);
  };
  const auto subscriptions = [&](Topic topic) {
    return services.channels->names_of(session, topic).size();
  };
  const Link::Usage usage = session.link->usage();
  const Tracking::Tracker* const tracker = services.tracking->find(session);
  const Transaction* const queued = session.transaction ? &*session.transaction : nullptr;
  // Arguments stay where they were received, and replies are one queue, so some fields are 0.
  return fmt::format(
      "id={} addr={} laddr={} fd={} name={} age={} idle={} flags={} db={} sub={} psub={} ssub={} "
      "multi={} watch={} qbuf={} qbuf-free={} argv-mem=0 multi-mem={} rbs=0 rbp=0 obl=0 oll={} "
      "omem={} omem-shared=0 omem-unshared={} tot-mem={} events={} cmd={} user={} redir={} resp={} "
      "lib-name={} lib-ver={} io-thread=0 tot-net-in={} tot-net-out={} tot-cmds={} read-events={} "
      "avg-pipeline-len-sum={} avg-pipeline-len-cnt={}",
      session.id, session.address, session.local_address, session.descriptor, session.name,
      seconds_since(session.created_at), seconds_since(session.active_at),
      flag_letters(session, tracker, usage.blocked, now), session.database,
      subscriptions(Topic::kChannel), subscriptions(Topic::kPattern),
      subscriptions(Topic::kShardChannel),
      queued != nullptr ? static_cast<std::int64_t>(queued->size()) : -1, session.watched.size(),
      usage.input_bytes, usage.input_room_bytes, queued != nullptr ? queued->bytes() : 0,
      usage.unsent_bytes > 0 ? 1 : 0, usage.unsent_bytes, usage.unsent_bytes,
      client_memory_bytes(services, session), usage.unsent_bytes > 0 ? "rw" : "r",
      session.last_command != nullptr ? session.last_command->name : "NULL",
      AccessControl::user_name(session),
      tracker != nullptr ? static_cast<std::int64_t>(tracker->redirect) : -1,
      static_cast<int>(session.link->protocol()), session.library_name, session.library_version,
      session.received_bytes, session.sent_bytes, session.commands, session.reads, session.commands,
      session.batches);
}

void check_client_text(std::string_view text, std::string_view subject) {
  if (std::ranges::all_of(text, [](char c) { return c >= '!' && c <= '~'; })) return;
  throw CommandError(
      fmt::format("ERR {} cannot contain spaces, newlines or special characters.", subject));
}

}  // namespace spillway
