#include "engine/replication/replicas.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <string>
#include <utility>

#include "commands/sessions.h"

namespace spillway {
namespace {

using Program = ReplicaTraits::Program;
using Stage = Replica::Stage;

// Redis does not tell its version, and 7.0 has no form for a consumer's active time.
RdbStyle style_for(Program program) {
  return {.target = program == Program::kValkey ? RdbTarget::kValkey : RdbTarget::kRedis,
          .keeps_active_times = program != Program::kRedis};
}

std::string draft_path(const Settings& settings) { return settings.dir + "/temp-sync.rdb"; }

std::string name_of(const Replica& replica) {
  return fmt::format("{} port {}", quote(replica.traits.host), replica.traits.port);
}

}  // namespace

Replicas::Replicas(History& history, const Committer& committer, const SnapshotJob::Parts& job,
                   const Services& services)
    : history_(history), committer_(committer), services_(services), job_("sync-writer", job) {
  services.files.remove(draft_path(services.settings));
}

void Replicas::add(Session& session, const std::optional<ReplicationPoint>& known) {
  session.role = Role::kReplica;
  session.reply_mode = ReplyMode::kOff;
  Replica& replica = replicas_.emplace_back();
  replica.client = static_cast<Client*>(session.link)->shared_from_this();
  replica.traits = traits_of(session);
  replica.acknowledges = known.has_value();
  replica.heard_at = services_.clock.now();
  if (replica.traits.host.empty()) {
    replica.traits.host = session.address.substr(0, session.address.rfind(':'));
    std::erase_if(replica.traits.host, [](char c) { return c == '[' || c == ']'; });
  }

  if (known && history_.continues(known->id, known->offset)) {
    ++syncs.partial;
    replica.stage = Stage::kOnline;
    replica.next_offset = known->offset;
    session.link->push(fmt::format("+CONTINUE {}\r\n", history_.id()));
    spdlog::info("Replica {} goes on from offset {}", name_of(replica), known->offset);
    return;
  }
  ++syncs.full;
  syncs.partial_refused += known && known->id != "?" ? 1 : 0;
  history_.keep();
  spdlog::info("Replica {} needs a full sync", name_of(replica));
  // The stream is kept for whoever waits for the file that is under way.
  const auto peer = std::ranges::find(replicas_, Stage::kAwaitsFile, &Replica::stage);
  const bool joins = peer != replicas_.end() && peer->traits.program == replica.traits.program;
  replica.stage = joins ? Stage::kAwaitsFile : Stage::kAwaitsTurn;
  replica.next_offset = joins ? peer->next_offset : history_.offset();
}

void Replicas::note_acknowledgement(const Session& session, std::uint64_t offset,
                                    std::uint64_t durable_offset) {
  for (Replica& replica : replicas_) {
    if (&replica.client->session != &session) continue;
    replica.acknowledged = std::max(replica.acknowledged, offset);
    replica.acknowledged_durably = std::max(replica.acknowledged_durably, durable_offset);
    replica.heard_at = services_.clock.now();
  }
}

void Replicas::drop_all(std::string_view reason) {
  for (const Replica& replica : std::exchange(replicas_, {})) drop(replica, reason);
}

bool Replicas::advance(UnixMillis now) {
  std::erase_if(replicas_, [](const Replica& replica) { return replica.client->session.closing; });
  const bool awaited = std::ranges::count(replicas_, Stage::kAwaitsFile, &Replica::stage) > 0;
  if (!awaited && job_.busy()) job_.cancel();
  if (const auto outcome = job_.poll()) hand_out_file(*outcome, now);
  if (!job_.busy()) order_file();

  bool more = false;
  const std::uint64_t synced = history_.offset_through(committer_.synced());
  for (Replica& replica : replicas_) {
    try {
      if (replica.stage != Stage::kAwaitsTurn && replica.next_offset < history_.backlog().start()) {
        throw StorageError("the disk has no room for all that it is still to be sent");
      }
      more |= replica.feed(history_.backlog(), synced, now);
    } catch (const StorageError& error) {
      drop(replica, error.what());
    }
  }
  return more;
}

void Replicas::patrol(UnixMillis now) {
  std::erase_if(announced_,
                [&](const auto& each) { return services_.sessions->find(each.first) == nullptr; });
  for (Replica& replica : replicas_) {
    if (replica.stage < Stage::kTakesFile) {
      replica.send("\n");
      continue;
    }
    // While it loads the file, it sends only blank lines.
    const std::uint64_t bytes = replica.client->session.received_bytes;
    if (std::exchange(replica.received_bytes, bytes) != bytes && replica.acknowledged == 0)
      replica.heard_at = now;
    const bool expected = replica.acknowledges || !replica.client->replies.empty();
    if (expected &&
        now - replica.heard_at > std::chrono::seconds(services_.settings.repl_timeout_seconds)) {
      drop(replica, "it has been silent for longer than repl-timeout");
    }
  }
}

std::uint64_t Replicas::needed_from() const {
  std::uint64_t first = history_.offset();
  for (const Replica& replica : replicas_) {
    if (replica.stage != Stage::kAwaitsTurn) first = std::min(first, replica.next_offset);
  }
  return first;
}

void Replicas::drop(const Replica& replica, std::string_view reason) {
  if (replica.client->session.closing) return;
  spdlog::warn("Closing the link to replica {}: {}", name_of(replica), reason);
  replica.client->disconnect();
}

void Replicas::order_file() {
  const auto first = std::ranges::find(replicas_, Stage::kAwaitsTurn, &Replica::stage);
  coming_.reset();
  if (first == replicas_.end()) return;
  const Program program = first->traits.program;
  for (Replica& replica : replicas_) {
    if (replica.stage != Stage::kAwaitsTurn || replica.traits.program != program) continue;
    replica.stage = Stage::kAwaitsFile;
    replica.next_offset = history_.offset();
  }

  coming_ = std::make_shared<SyncFile>();
  const std::string path = draft_path(services_.settings);
  job_.request({.draft_path = path,
                .style = style_for(program),
                .publish =
                    [coming = coming_, path, &files = services_.files](const StoreState& state) {
                      coming->file = files.open(path, OpenMode::kRead);
                      coming->bytes = coming->file->size();
                      coming->point = state.replication;
                      files.remove(path);
                    },
                .names_point = true});
}

void Replicas::hand_out_file(const SnapshotJob::Outcome& outcome, UnixMillis now) {
  for (Replica& replica : replicas_) {
    if (replica.stage != Stage::kAwaitsFile) continue;
    replica.heard_at = now;
    outcome.failure.empty() ? replica.begin_file(coming_) : drop(replica, outcome.failure);
  }
}

}  // namespace spillway
