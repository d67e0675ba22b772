#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "engine/host.h"
#include "engine/replication/applier.h"
#include "engine/replication/full_sync.h"
#include "engine/replication/primary_link.h"
#include "engine/replication/replicas.h"
#include "engine/scheduler.h"

namespace spillway {

// Makes this server a copy of the primary that `replicaof` names, and connects again when the link
// breaks. It gives up, loudly, on what it cannot apply. For the executor alone.
class Follower {
 public:
  struct Parts {
    FullSync::Parts sync;
    Replicas& replicas;
    Committer& committer;
    const WriteGate& gate;
    Scheduler& scheduler;
    Roster& roster;
    ReplyRoom& room;
    Host& host;
    const Mailbox& mailbox;
    const Services& services;
  };
  // In the order in which it passes them, but for the last.
  enum class Stage : std::uint8_t { kWaits, kConnects, kShakesHands, kSyncs, kFollows, kGaveUp };

  Follower(const Parts& parts, bool hands_over)
      : parts_(parts), hands_over_(hands_over), inbox_(parts.room) {}
  ~Follower() { disconnect(); }

  // Each turn. True if another should follow at once.
  bool advance(Instant now);
  // The primary has asked how far we are.
  void acknowledge() {
    asked_offset_ = history_.offset();
    synced_.owed = released_.owed = true;
  }

  Stage stage() const;
  // Null while there is no link.
  const LinkProgress* progress() const { return link_ ? &link_->progress() : nullptr; }
  std::uint64_t received_offset() const { return applier_ ? inbox_.end() : history_.offset(); }
  // Nothing if the link has never been up.
  std::optional<Instant> up_until() const { return up_until_; }
  // Why the last link ended, until another is up.
  const std::string& failure() const { return failure_; }
  // Whether a primary has accepted us.
  bool agreed() const { return agreed_; }

 private:
  // How far we were when we last looked, and whether the primary waits to hear of more.
  struct Answer {
    std::uint64_t offset = 0;
    bool owed = false;
  };

  bool step(Instant now);
  void agree(Agreement agreement);
  bool load();
  void start_applying();
  bool apply();
  void report();
  void disconnect();
  void note_failure(std::string reason, Instant retry_at);

  const Parts parts_;
  History& history_ = parts_.sync.history;
  bool hands_over_;
  std::unique_ptr<PrimaryLink> link_;
  // The link has ended, but what it brought is still used.
  std::optional<std::string> link_failure_;
  std::unique_ptr<FullSync> sync_;
  std::shared_ptr<Applier> applier_;
  // The stream as it has arrived, and how much of that the applier has been given.
  Backlog inbox_;
  std::uint64_t fed_offset_ = 0;
  std::uint64_t asked_offset_ = 0;
  Answer released_;
  Answer synced_;
  bool agreed_ = false;
  Instant retry_at_;
  std::optional<Instant> up_until_;
  std::string failure_;
};

}  // namespace spillway
