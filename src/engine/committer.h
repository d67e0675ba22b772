#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <utility>
#include <vector>

#include "engine/client.h"
#include "engine/commit_pacer.h"
#include "engine/log_tail.h"
#include "keyspace/ledger.h"
#include "storage/aof/commit_builder.h"
#include "storage/aof/log_writer.h"

namespace spillway {

// Groups writes into commits, and holds each reply until the commit that it depends on is released.
// One commit is with the log writer while the next fills. For the executor alone.
class Committer {
 public:
  // `tail` is what recovery replayed since the last checkpoint.
  Committer(LogWriter& log, Ledger& ledger, LogTail tail);

  CommitBuilder& builder() { return builder_; }
  // It sees each commit last, and may add to it.
  std::function<void()> before_submit = [] {};

  CommitNumber released() const { return released_; }
  CommitNumber synced() const { return log_.synced(); }
  void sync_soon() const { log_.sync_soon(); }

  // Holds the client's replies from `start` on, unless `commit` is released.
  void hold(Client& client, std::uint64_t start, CommitNumber commit) {
    // An open commit with nothing in it is nothing to wait for.
    if (commit == ledger_.open_commit && builder_.empty()) --commit;
    if (commit > released_) await(client, start, commit);
  }

  // Holds what is added to its replies next until all that has run by then is released.
  void hold_push(Client& client) {
    client.replies.hold(client.replies.end(), ledger_.open_commit);
    if (!std::exchange(client.awaits_commit_, true)) pushed_.push_back(client.shared_from_this());
  }

  // Lets the released replies go, and hands the open commit over if the writer is free and the
  // pacer agrees. While more requests are about to run, `more_to_come` keeps a small commit open.
  void advance(bool more_to_come);
  // Hands the open commit over, whatever the writer is doing.
  void submit();

  // Whether `advance` should be called again without sleeping: the open commit is gathering
  // clients, or many wait for a release, and being woken would add a good part to their wait.
  bool worth_polling() const;

  // Bytes that wait in memory for the writer.
  std::size_t backlog_bytes() const { return builder_.size() + log_.queued_bytes(); }
  LogTail tail() const {
    return {submitted_.commands + builder_.commands(), submitted_.bytes + builder_.size()};
  }
  // Ends the commit and the tail, for a checkpoint. See LogWriter::mark.
  std::future<LogPosition> end_tail(bool rotate);

 private:
  bool writer_free() const { return released_ + 1 == ledger_.open_commit; }
  void await(Client& client, std::uint64_t start, CommitNumber commit);

  LogWriter& log_;
  Ledger& ledger_;
  CommitBuilder builder_;
  CommitNumber released_;
  LogTail submitted_;
  CommitPacer pacer_;
  std::vector<std::shared_ptr<Client>> waiting_;
  // Apart, since the pacer must not wait for them to write.
  std::vector<std::shared_ptr<Client>> pushed_;
};

}  // namespace spillway
