#include "engine/replication/history.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/replication/point_annotation.h"
#include "spillway/fast_random.h"

namespace spillway {
namespace {

std::string new_id() {
  return fmt::format("{:016x}{:016x}{:08x}", random_seed(), random_seed(), random_seed() >> 32);
}

}  // namespace

History::History(Databases& databases, Committer& committer, ReplyRoom& room, bool following)
    : committer_(committer),
      ledger_(databases.ledger()),
      point_(databases.replication),
      unshared_id_(new_id()),
      following_(following),
      backlog_(room) {
  if (!kept()) point_ = {};
  restart_stream();
  // The last run may have sent more than it stored, if only PINGs.
  if (kept() && !following) branch();
  committer_.before_submit = [this] { add_commit(); };
}

bool History::continues(std::string_view id, std::uint64_t offset) const {
  const bool shared =
      id == point_.id || (origin_ && id == origin_->id && offset <= origin_->offset);
  return kept() && shared && offset >= backlog_.start() && offset <= backlog_.end();
}

void History::keep() {
  if (kept()) return;
  point_.id = unshared_id_;
  // Its first place stands for the data that there is, which a replica at 0 does not have.
  ++point_.offset;
  restart_stream();
}

void History::forget() {
  replace({.offset = offset()});
  unshared_id_ = new_id();
}

void History::branch(std::string id) {
  origin_ = point_;
  point_.id = id.empty() ? new_id() : std::move(id);
}

void History::replace(const ReplicationPoint& point) {
  point_ = point;
  origin_.reset();
  restart_stream();
}

void History::set_following(bool following) {
  if (following == following_) return;
  // Half a transaction would belong to each role.
  committer_.builder().in_unit() ? forget() : committer_.submit();
  following_ = following;
  unlogged_.clear();
  if (kept() && !following) branch();
}

void History::pass_on(std::span<const std::string_view> words) {
  if (kept() && !following_) resp::append_command(unlogged_, words);
}

void History::add_followed(std::string_view bytes, std::uint32_t database) {
  append(bytes);
  point_.database = database;
  if (committer_.builder().empty()) submitted_offset_ = offset();
}

void History::advance() {
  if (unlogged_.empty() || !committer_.builder().empty()) return;
  append(std::exchange(unlogged_, {}).view());
  submitted_offset_ = offset();
}

std::uint64_t History::offset_through(CommitNumber commit) const {
  const auto later = std::ranges::upper_bound(spans_, commit, {}, &Span::commit);
  return later != spans_.end() ? later->start : submitted_offset_;
}

std::optional<std::uint64_t> History::offset_after(CommitNumber commit) const {
  if (commit == ledger_.open_commit && !committer_.builder().empty()) return std::nullopt;
  const auto later = std::ranges::upper_bound(spans_, commit, {}, &Span::commit);
  if (later != spans_.begin()) return std::prev(later)->end;
  return commit == 0 ? 0 : earlier_end_;
}

void History::restart_stream() {
  backlog_.reset(offset());
  unlogged_.clear();
  spans_.clear();
  earlier_end_ = submitted_offset_ = offset();
}

void History::append(std::string_view bytes) {
  backlog_.append(bytes);
  point_.offset = backlog_.end();
}

void History::add_commit() {
  constexpr std::size_t kSpansMax = 16384;
  if (!kept()) return;
  if (following_) {
    committer_.builder().annotate(point_annotation::format(point_));
  } else {
    append(committer_.builder().bytes());
  }
  spans_.push_back({ledger_.open_commit, submitted_offset_, offset()});
  append(std::exchange(unlogged_, {}).view());
  submitted_offset_ = offset();
  for (; spans_.size() > kSpansMax && spans_.front().commit <= committer_.synced();
       spans_.pop_front()) {
    earlier_end_ = spans_.front().end;
  }
}

}  // namespace spillway
