#include "engine/replication/replication.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/components.h"

namespace spillway {

using namespace std::chrono_literals;

Replication::Replication(Components& parts)
    : parts_(parts),
      history_(parts.databases, parts.committer, parts.reply_room,
               parts.settings.replicaof.has_value()),
      replicas_(history_, parts.committer,
                {parts.files, parts.store, parts.snapshots, parts.keeper}, parts.services),
      had_replicas_at_(parts.clock.now()) {
  if (parts.settings.replicaof) change_role(parts.settings.replicaof, false);
}

void Replication::follow(const std::optional<Endpoint>& primary) {
  if (failover_) throw CommandError("ERR REPLICAOF not allowed while failing over.");
  if (primary || follower_) change_role(primary, false);
}

void Replication::change_role(const std::optional<Endpoint>& primary, bool hands_over) {
  const bool steps_down = primary && !follower_;
  follower_.reset();
  const std::string last_id = history_.id();
  history_.set_following(primary.has_value());
  if (history_.id() != last_id) replicas_.drop_all("it must learn the new name of our history");
  parts_.settings.replicaof = primary;
  had_replicas_at_ = parts_.clock.now();
  if (steps_down) stepped_down_in_ = parts_.databases.open_commit();
  if (primary) {
    // The next turn starts with what the expirer has been reading.
    parts_.expirer.suspended = true;
    spdlog::info("Now a replica of {} port {}", quote(primary->host), primary->port);
    follower_.emplace(
        Follower::Parts{{parts_.databases, history_, parts_.checkpointer, parts_.snapshots,
                         parts_.rewriter, parts_.directory.aof(), parts_.warmer, parts_.settings},
                        replicas_,
                        parts_.committer,
                        parts_.gate,
                        parts_.scheduler,
                        parts_.roster,
                        parts_.reply_room,
                        parts_.host,
                        parts_.mailbox,
                        parts_.services},
        hands_over);
    parts_.executor.interrupt_writers(
        "UNBLOCKED force unblock from blocking operation, instance state changed (master -> "
        "replica?)");
  } else {
    spdlog::info("Now a primary");
  }
  update_restrictions();
}

void Replication::add_replica(Session& session, const std::optional<ReplicationPoint>& known) {
  if (failover_) throw CommandError("NOMASTERLINK Can't SYNC while failing over");
  if (follower_ && follower_->stage() != Follower::Stage::kFollows) {
    throw CommandError("NOMASTERLINK Can't SYNC while not connected with my master");
  }
  replicas_.add(session, known);
}

void Replication::take_over(std::string_view id) {
  if (!follower_) throw CommandError("ERR PSYNC FAILOVER can't be sent to a master.");
  if (failover_) throw CommandError("NOMASTERLINK Can't SYNC while failing over");
  if (id != history_.id()) throw CommandError("ERR PSYNC FAILOVER replid must match my replid.");
  change_role(std::nullopt, false);
}

ReplicationControl::Reach Replication::reach_of(CommitNumber commit) const {
  const std::optional<std::uint64_t> offset = history_.offset_after(commit);
  if (!offset) return {};
  Reach reach{.synced = std::min(commit, parts_.databases.open_commit() - 1) <=
                        parts_.committer.synced()};
  for (const Replica& replica : replicas_.all()) {
    if (replica.stage != Replica::Stage::kOnline || replica.client->session.closing) continue;
    reach.replicas += replica.acknowledged >= *offset ? 1 : 0;
    reach.synced_replicas += replica.acknowledged_durably >= *offset ? 1 : 0;
  }
  return reach;
}

void Replication::hasten(CommitNumber commit, bool replicas) {
  hastened_commit_ = std::max(hastened_commit_, commit);
  if (!replicas || commit <= asked_commit_ || replicas_.all().empty()) return;
  asked_commit_ = parts_.databases.open_commit() - (parts_.committer.builder().empty() ? 1 : 0);
  asked_commit_ = std::max(asked_commit_, commit);
  ask_replicas();
}

void Replication::ask_replicas() {
  history_.pass_on(std::array<std::string_view, 3>{"REPLCONF", "GETACK", "*"});
}

bool Replication::advance(Instant now) {
  // Syncs follow each other no closer than this for replicas alone.
  constexpr auto kSyncPeriod = 5ms;
  if (stepped_down_in_) disown_late_writes();
  bool more = follower_ && follower_->advance(now);
  if (failover_) advance_failover();
  if (now >= next_patrol_) {
    next_patrol_ = now + 1s;
    patrol();
  }
  const bool feeds =
      !replicas_.all().empty() && parts_.committer.released() > parts_.committer.synced();
  if (hastened_commit_ > parts_.committer.synced() || (feeds && now >= next_sync_)) {
    next_sync_ = now + kSyncPeriod;
    parts_.committer.sync_soon();
  }
  history_.advance();
  more |= replicas_.advance(parts_.clock.now());
  const std::uint64_t end = history_.offset();
  history_.backlog().trim(
      std::min(end - std::min(end, parts_.settings.repl_backlog_bytes), replicas_.needed_from()));
  update_restrictions();
  return more;
}

// A transaction may write after its REPLICAOF, and no stream has those writes.
void Replication::disown_late_writes() {
  const CommitNumber commit = *std::exchange(stepped_down_in_, std::nullopt);
  if (commit == parts_.databases.open_commit() && parts_.committer.builder().empty()) return;
  history_.forget();
  replicas_.drop_all("our data has left its history");
  parts_.snapshots.request([](const Snapshot&, const StoreState&) {});
}

void Replication::patrol() {
  const UnixMillis now = parts_.clock.now();
  const Settings& settings = parts_.settings;
  replicas_.patrol(now);
  if (follower_ || !replicas_.all().empty()) had_replicas_at_ = now;
  const std::chrono::seconds lifetime(settings.repl_backlog_ttl_seconds);
  if (history_.kept() && lifetime > 0s && now - had_replicas_at_ > lifetime) history_.forget();

  if (replicas_.all().empty()) pinged_at_ = now;
  // A replica could never catch up with the end of a stream that goes on.
  if (failover_ || stop_by_) return;
  if (now - pinged_at_ < std::chrono::seconds(settings.repl_ping_period_seconds)) return;
  pinged_at_ = now;
  history_.pass_on(std::array<std::string_view, 1>{"PING"});
}

void Replication::update_restrictions() {
  const Settings& settings = parts_.settings;
  const bool counts_replicas =
      settings.min_replicas_to_write > 0 && settings.min_replicas_max_lag_seconds > 0;
  parts_.admission.set_standing(
      {.following = follower_.has_value(),
       .stale = follower_ && follower_->stage() != Follower::Stage::kFollows &&
                !settings.replica_serve_stale_data,
       .too_few_replicas =
           !follower_ && counts_replicas && good_replicas() < settings.min_replicas_to_write});
}

std::size_t Replication::good_replicas() const {
  const std::chrono::seconds lag_max(parts_.settings.min_replicas_max_lag_seconds);
  const UnixMillis now = parts_.clock.now();
  return static_cast<std::size_t>(
      std::ranges::count_if(replicas_.all(), [&](const Replica& replica) {
        return replica.stage == Replica::Stage::kOnline && now - replica.heard_at < lag_max + 1s;
      }));
}

void Replication::begin_stop(bool urgent) {
  if (stop_by_ && !urgent) return;
  parts_.scheduler.stop();
  // A command that overruns its time must not reach the log.
  const bool cuts_short = !parts_.admission.busy.empty();
  stop_by_ =
      parts_.clock.instant() +
      std::chrono::seconds(urgent || cuts_short ? 0 : parts_.settings.shutdown_timeout_seconds);
  if (cuts_short) return;
  parts_.committer.submit();
  history_.advance();
  final_offset_ = history_.offset();
  hastened_commit_ = parts_.databases.open_commit() - 1;
  if (!replicas_.all().empty()) ask_replicas();
}

bool Replication::ready_to_stop() const {
  return stop_by_ &&
         (parts_.clock.instant() >= *stop_by_ ||
          std::ranges::none_of(replicas_.all(), [&](const Replica& replica) {
            const bool behind =
                replica.acknowledged < final_offset_ || replica.next_offset < history_.offset();
            return replica.stage == Replica::Stage::kOnline && replica.acknowledges && behind;
          }));
}

void Replication::stop() {
  follower_.reset();
  failover_.reset();
  replicas_.drop_all("we are stopping");
  replicas_.advance(parts_.clock.now());
  if (history_.kept()) parts_.snapshots.request([](const Snapshot&, const StoreState&) {});
}

}  // namespace spillway
