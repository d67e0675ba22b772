#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "commands/replication/replication_control.h"
#include "engine/replication/follower.h"
#include "engine/replication/history.h"
#include "engine/replication/replicas.h"

namespace spillway {

struct Components;

// The server's role, and its changes. For the executor alone.
class Replication final : public ReplicationControl {
 public:
  explicit Replication(Components& parts);

  void follow(const std::optional<Endpoint>& primary) override;
  bool has_given_up() const override {
    return follower_ && follower_->stage() == Follower::Stage::kGaveUp;
  }
  ReplicaTraits& traits_of(const Session& session) override { return replicas_.traits_of(session); }
  void add_replica(Session& session, const std::optional<ReplicationPoint>& known) override;
  void take_over(std::string_view id) override;
  void note_acknowledgement(const Session& session, std::uint64_t offset,
                            std::uint64_t durable_offset) override {
    replicas_.note_acknowledgement(session, offset, durable_offset);
  }
  void acknowledge() override {
    if (follower_) follower_->acknowledge();
  }
  Reach reach_of(CommitNumber commit) const override;
  void hasten(CommitNumber commit, bool replicas) override;
  void start_failover(const FailoverOrder& order) override;
  void abort_failover(std::string_view reason) override;
  ReplicationStatus status() override;

  void pass_on(std::span<const std::string_view> words) { history_.pass_on(words); }
  // Each turn. True if another should follow at once.
  bool advance(Instant now);
  // After the settings have changed.
  void update_restrictions();
  bool writing_file() const { return replicas_.writing_file(); }
  void reset_statistics() { replicas_.syncs = {}; }

  // No client's command follows. The replicas are given some time to catch up, unless it is
  // `urgent`.
  void begin_stop(bool urgent);
  bool ready_to_stop() const;
  // Ends all links, and has the next checkpoint store how far the history has come.
  void stop();

 private:
  struct Failover {
    FailoverOrder order;
    // Once it is set, we follow the one that is to take over.
    bool handed_over = false;
  };

  void change_role(const std::optional<Endpoint>& primary, bool hands_over);
  void disown_late_writes();
  void patrol();
  void ask_replicas();
  void advance_failover();
  void end_failover();
  std::size_t good_replicas() const;

  Components& parts_;
  History history_;
  Replicas replicas_;
  std::optional<Follower> follower_;
  std::optional<Failover> failover_;
  // From becoming a replica until the next turn: the commit that was open.
  std::optional<CommitNumber> stepped_down_in_;
  // The newest that replicas have been asked to acknowledge, and that someone waits for.
  CommitNumber asked_commit_ = 0;
  CommitNumber hastened_commit_ = 0;
  Instant next_patrol_;
  Instant next_sync_;
  UnixMillis pinged_at_;
  UnixMillis had_replicas_at_;
  std::optional<Instant> stop_by_;
  std::uint64_t final_offset_ = 0;
};

}  // namespace spillway
