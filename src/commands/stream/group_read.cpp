#include "commands/stream/group_read.h"

#include <absl/container/inlined_vector.h>

namespace spillway::streams {

void GroupRead::history(StreamsReply& streams, Id after) {
  resp::ReplyWriter& reply = ctx_.reply();
  streams.begin_stream(key_);
  reply.begin_array();
  std::size_t written = 0;
  for (std::optional<Id> from = after.successor();
       from && recipient_.consumer() && written < request_.count; ++written) {
    const std::optional<Pending> pending = group_.seek_pending(*recipient_.consumer(), *from);
    if (!pending) break;
    if (EntryCursor entry = stream_.find(pending->id); entry.valid()) {
      reply_entry(reply, entry);
      recipient_.give(pending->id, ctx_.unit().now(), pending->one_more_delivery());
    } else {
      reply.array(2);
      reply.bulk(IdText(pending->id));
      reply.null_array();
    }
    from = pending->id.successor();
  }
  reply.end_array(written);
  recipient_.finish(/*active=*/false);
}

void GroupRead::news(StreamsReply& streams) {
  std::optional<Pending> claimable;
  if (request_.claim_idle_ms) {
    group_.index_by_age();
    ctx_.log_nothing();
    claimable = next_claimable(std::nullopt);
  }
  const bool has_new = stream_.has_entry_after(group_.position().last_id);
  if (!claimable && !has_new) return recipient_.finish(/*active=*/false);

  streams.begin_stream(key_);
  ctx_.reply().begin_array();
  const std::uint64_t claimed = claimable ? claim(*claimable) : 0;
  const std::uint64_t delivered =
      has_new && claimed < request_.count ? deliver(request_.count - claimed) : 0;
  ctx_.reply().end_array(claimed + delivered);
  recipient_.finish(claimed > 0 || !request_.no_ack);
}

// Entries that were deleted stay pending, and are passed over.
std::optional<Pending> GroupRead::next_claimable(const std::optional<Pending>& after) {
  std::optional<Pending> found;
  const UnixMillis now = ctx_.unit().now();
  group_.visit_by_age(after, [&](const Pending& pending) {
    if (pending.serial > last_serial_ || !stream_.contains(pending.id)) return true;
    const std::int64_t wait_ms = *request_.claim_idle_ms - pending.idle_ms(now);
    if (wait_ms <= 0) {
      found = pending;
    } else if (wait_ms < (UnixMillis::max() - now).count()) {
      next_claim_ = now + std::chrono::milliseconds(wait_ms);
    }
    return false;
  });
  return found;
}

std::uint64_t GroupRead::claim(Pending first) {
  resp::ReplyWriter& reply = ctx_.reply();
  const UnixMillis now = ctx_.unit().now();
  std::uint64_t claimed = 0;
  for (std::optional<Pending> pending = first; pending; pending = next_claimable(pending)) {
    EntryCursor entry = stream_.find(pending->id);
    reply_entry(reply, entry, 2);
    reply.integer(pending->idle_ms(now));
    reply.count(pending->deliveries);
    recipient_.give(pending->id, now, pending->one_more_delivery());
    if (++claimed == request_.count) break;
  }
  return claimed;
}

// In batches, since making an entry pending spoils the cursor.
std::uint64_t GroupRead::deliver(std::uint64_t count) {
  resp::ReplyWriter& reply = ctx_.reply();
  Position position = group_.position();
  std::uint64_t delivered = 0;
  while (delivered < count && stream_.has_entry_after(position.last_id)) {
    absl::InlinedVector<Id, Recipient::kBatchMax> batch;
    for (EntryCursor entry = stream_.seek(*position.last_id.successor()); entry.valid();
         entry.next()) {
      reply_entry(reply, entry, request_.claim_idle_ms ? 2 : 0);
      if (request_.claim_idle_ms) {
        reply.integer(0);  // Its idle time,
        reply.integer(0);  // and its earlier deliveries.
      }
      advance(position, entry.id(), stream_.state());
      ++delivered;
      if (!request_.no_ack) batch.push_back(position.last_id);
      if (delivered == count || batch.size() == Recipient::kBatchMax) break;
    }
    for (const Id id : batch) recipient_.give(id, ctx_.unit().now(), 1);
  }
  move_group(ctx_, key_, group_, position);
  return delivered;
}

}  // namespace spillway::streams
