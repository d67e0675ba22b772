// What ROLE and INFO tell of replication.

#include <array>

#include "engine/components.h"
#include "engine/replication/replication.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;

ReplicationStatus::Primary status_of(const Follower& follower, const Endpoint& endpoint,
                                     Instant now) {
  constexpr std::array<std::string_view, 6> kStages = {"connect", "connecting", "handshake",
                                                       "sync",    "connected",  "none"};
  ReplicationStatus::Primary primary{.endpoint = endpoint,
                                     .stage = kStages[static_cast<std::size_t>(follower.stage())],
                                     .received_offset = follower.received_offset(),
                                     .failure = follower.failure()};
  if (follower.up_until()) primary.down_seconds = (now - *follower.up_until()) / 1s;
  if (const LinkProgress* progress = follower.progress()) {
    primary.silent_seconds = (std::chrono::steady_clock::now() - progress->heard_at.load()) / 1s;
    primary.file_bytes = progress->file_bytes;
    primary.received_file_bytes = progress->received_file_bytes;
  }
  return primary;
}

}  // namespace

ReplicationStatus Replication::status() {
  constexpr std::array<std::string_view, 4> kStages = {"wait_bgsave", "wait_bgsave", "send_bulk",
                                                       "online"};
  // The offset counts a write only once it is in a commit.
  if (!follower_ && history_.kept() && !parts_.committer.builder().in_unit())
    parts_.committer.submit();
  const Backlog& backlog = history_.backlog();
  ReplicationStatus status{.id = history_.id(),
                           .offset = history_.offset(),
                           .origin = history_.origin(),
                           .good_replicas = good_replicas(),
                           .has_backlog = history_.kept(),
                           .backlog_bytes = backlog.end() - backlog.start(),
                           .backlog_memory_bytes = backlog.memory_bytes(),
                           .full_syncs = replicas_.syncs.full,
                           .partial_syncs = replicas_.syncs.partial,
                           .refused_partial_syncs = replicas_.syncs.partial_refused};
  if (failover_)
    status.failover = failover_->handed_over ? "failover-in-progress" : "waiting-for-sync";
  if (follower_)
    status.primary = status_of(*follower_, *parts_.settings.replicaof, parts_.clock.instant());
  for (const Replica& replica : replicas_.all()) {
    if (replica.client->session.closing) continue;
    status.replicas.push_back({{replica.traits.host, replica.traits.port},
                               kStages[static_cast<std::size_t>(replica.stage)],
                               replica.acknowledged,
                               (parts_.clock.now() - replica.heard_at) / 1s});
  }
  return status;
}

}  // namespace spillway
