#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/committer.h"
#include "engine/replication/backlog.h"
#include "keyspace/databases.h"

namespace spillway {

// The stream of writes that made the data, as replication names and counts it. A primary adds its
// commits to it; a replica adds what its primary sent, byte for byte. It is *kept* only while there
// may be someone to share it with. For the executor alone.
class History {
 public:
  // Takes up the point that recovery has reached, if there is one.
  History(Databases& databases, Committer& committer, ReplyRoom& room, bool following);

  bool kept() const { return !point_.id.empty(); }
  // While it is not kept, one that nobody shares.
  const std::string& id() const { return kept() ? point_.id : unshared_id_; }
  std::uint64_t offset() const { return point_.offset; }
  const ReplicationPoint& point() const { return point_; }
  // The history that this one branched from, and where.
  const std::optional<ReplicationPoint>& origin() const { return origin_; }
  Backlog& backlog() { return backlog_; }
  // Whether it has all that follows this place in the history of that name.
  bool continues(std::string_view id, std::uint64_t offset) const;

  // Starts to keep it, if it is not kept.
  void keep();
  void forget();
  // Goes on under another name, by default a new one.
  void branch(std::string id = {});
  // After a full sync.
  void replace(const ReplicationPoint& point);
  // A primary's history branches, since others may continue the one that it followed.
  void set_following(bool following);

  // For a primary: a command that is not logged. It follows the writes of the open commit.
  void pass_on(std::span<const std::string_view> words);
  // For a replica: whole units that it has applied, after which `database` is selected.
  void add_followed(std::string_view bytes, std::uint32_t database);
  // Each turn, between units.
  void advance();

  // How far the stream depends on no commit after this one.
  std::uint64_t offset_through(CommitNumber commit) const;
  // How far a replica must be to have this commit. Nothing while it is still open.
  std::optional<std::uint64_t> offset_after(CommitNumber commit) const;

 private:
  struct Span {
    CommitNumber commit = 0;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
  };

  void restart_stream();
  void append(std::string_view bytes);
  void add_commit();

  Committer& committer_;
  const Ledger& ledger_;
  // The databases' own, which each checkpoint stores.
  ReplicationPoint& point_;
  std::string unshared_id_;
  std::optional<ReplicationPoint> origin_;
  bool following_;
  Backlog backlog_;
  ByteBuffer unlogged_;
  // Those of the recent commits, and the end of the one before them.
  std::deque<Span> spans_;
  std::uint64_t earlier_end_ = 0;
  // What lies beyond this depends on the open commit.
  std::uint64_t submitted_offset_ = 0;
};

}  // namespace spillway
