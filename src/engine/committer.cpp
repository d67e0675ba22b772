#include "engine/committer.h"

#include <chrono>
#include <utility>

namespace spillway {
namespace {

// Not the engine's clock: these waits are for a real disk, and must end while that one stands
// still.
Instant now() { return std::chrono::steady_clock::now(); }

}  // namespace

Committer::Committer(LogWriter& log, Ledger& ledger, LogTail tail)
    : log_(log), ledger_(ledger), released_(log.released()), submitted_(tail) {
  ledger_.open_commit = released_ + 1;
}

void Committer::advance(bool more_to_come) {
  // Enough to be worth a sync of its own, which then overlaps the requests that follow.
  constexpr std::size_t kEarlyCommitBytes = 64 * kKiB;
  const bool syncing = log_.policy() == FsyncPolicy::kAlways;
  const bool enough = builder_.size() >= kEarlyCommitBytes || (syncing && pacer_.group_complete());
  if (more_to_come && !enough) return;

  const CommitNumber released = log_.released();
  const bool newly_released = released != std::exchange(released_, released);
  if (newly_released) pacer_.note_released(now());
  // The next commit goes first, so that it is synced while the replies are sent.
  // Others may be served in the middle of a unit, which must not be cut in two.
  if (writer_free() && !builder_.empty() && !builder_.in_unit() &&
      (enough || !syncing || !pacer_.gathering(now()))) {
    submit();
  }
  // An open commit with nothing in it is nothing to wait for.
  const CommitNumber passed = released + (builder_.empty() && writer_free() ? 1 : 0);
  if (!newly_released && passed == released) return;

  for (auto* clients : {&waiting_, &pushed_}) {
    std::erase_if(*clients, [&](const std::shared_ptr<Client>& client) {
      client->replies.release(passed);
      client->send_replies();
      client->awaits_commit_ = client->replies.held();
      return !client->awaits_commit_;
    });
  }
}

void Committer::submit() {
  if (builder_.empty()) return;
  before_submit();
  submitted_ = tail();
  pacer_.note_submitted(now());
  log_.submit(ledger_.open_commit++, builder_.take(log_.spare_buffer()));
}

bool Committer::worth_polling() const {
  return writer_free() ? !builder_.empty() : pacer_.release_near(waiting_.size(), now());
}

std::future<LogPosition> Committer::end_tail(bool rotate) {
  submit();
  submitted_ = {};
  return log_.mark(rotate);
}

void Committer::await(Client& client, std::uint64_t start, CommitNumber commit) {
  client.replies.hold(start, commit);
  if (!std::exchange(client.awaits_commit_, true)) waiting_.push_back(client.shared_from_this());
  if (commit == ledger_.open_commit) pacer_.note_joined(waiting_.size());
}

}  // namespace spillway
