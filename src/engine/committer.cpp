#include "engine/committer.h"

#include <utility>

namespace spillway {

Committer::Committer(LogWriter& log, Ledger& ledger, LogTail tail)
    : log_(log), ledger_(ledger), released_(log.released()), submitted_(tail) {
  ledger_.open_commit = released_ + 1;
}

void Committer::advance(bool more_to_come) {
  // Enough to be worth a sync of its own, which then overlaps the requests that follow.
  constexpr std::size_t kEarlyCommitBytes = 64 * kKiB;
  if (more_to_come && builder_.size() < kEarlyCommitBytes) return;
  // The next commit goes first, so that it is synced while the replies are sent.
  const CommitNumber released = log_.released();
  if (released + 1 == ledger_.open_commit) submit();
  if (released == std::exchange(released_, released)) return;

  std::erase_if(waiting_, [&](const std::shared_ptr<Client>& client) {
    client->replies.release(released);
    client->send_replies();
    client->awaits_commit_ = client->replies.held();
    return !client->awaits_commit_;
  });
}

void Committer::submit() {
  if (builder_.empty()) return;
  submitted_ = tail();
  submitted_at_ = std::chrono::steady_clock::now();
  log_.submit(ledger_.open_commit++, builder_.take(log_.spare_buffer()));
}

bool Committer::worth_polling() const {
  constexpr std::size_t kClientsMin = 16;
  constexpr std::chrono::microseconds kQuickSync{300};
  return waiting_.size() >= kClientsMin &&
         std::chrono::steady_clock::now() - submitted_at_ < kQuickSync;
}

std::future<LogPosition> Committer::end_tail(bool rotate) {
  submit();
  submitted_ = {};
  return log_.mark(rotate);
}

void Committer::await(Client& client, std::uint64_t start, CommitNumber commit) {
  client.replies.hold(start, commit);
  if (!std::exchange(client.awaits_commit_, true)) waiting_.push_back(client.shared_from_this());
}

}  // namespace spillway
