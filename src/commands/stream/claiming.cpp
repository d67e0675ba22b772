#include "commands/stream/claiming.h"

#include <fmt/core.h>

#include "commands/stream/recipient.h"
#include "commands/stream/stream_arguments.h"
#include "commands/stream/stream_replies.h"

namespace spillway::streams {
namespace {

struct ClaimOptions {
  UnixMillis delivered;
  std::optional<std::int64_t> deliveries;
  bool force = false;
  bool only_ids = false;
  Id last_id;
};

ClaimOptions parse_claim_options(CommandContext& ctx, std::size_t first) {
  const std::int64_t now_ms = to_unix_ms(ctx.unit().now());
  std::int64_t delivered_ms = now_ms;
  ClaimOptions options;
  parse_options(ctx.args(), first, [&](OptionParser& option) {
    if (option.keyword("idle", 1)) {
      const std::int64_t idle_ms =
          to_integer(option.take(), "ERR Invalid IDLE option argument for XCLAIM");
      delivered_ms = now_ms - std::max<std::int64_t>(idle_ms, 0);
    } else if (option.keyword("time", 1)) {
      delivered_ms = to_integer(option.take(), "ERR Invalid TIME option argument for XCLAIM");
    } else if (option.keyword("lastid", 1)) {
      options.last_id = to_id(option.take());
    } else if (!option.integer("retrycount", options.deliveries, {},
                               "ERR Invalid RETRYCOUNT option argument for XCLAIM") &&
               !option.flag("force", options.force) && !option.flag("justid", options.only_ids)) {
      throw CommandError(fmt::format("ERR Unrecognized XCLAIM option '{}'",
                                     errors::up_to_zero_byte(option.peek())));
    }
    return true;
  });
  const bool possible = delivered_ms >= 0 && (delivered_ms <= now_ms || ctx.unit().replaying());
  options.delivered = from_unix_ms(possible ? delivered_ms : now_ms);
  return options;
}

void claim(CommandContext& ctx, const Stream& stream, Recipient& recipient, const Pending& pending,
           const ClaimOptions& options) {
  std::uint64_t deliveries = pending.deliveries;
  if (options.only_ids) {
    ctx.reply().bulk(IdText(pending.id));
  } else {
    EntryCursor entry = stream.find(pending.id);
    reply_entry(ctx.reply(), entry);
    deliveries = pending.one_more_delivery();
  }
  if (options.deliveries >= 0) deliveries = static_cast<std::uint64_t>(*options.deliveries);
  recipient.give(pending.id, options.delivered, deliveries);
}

// What XAUTOCLAIM will find, which it has to say before it acts.
struct Survey {
  std::size_t claimable = 0;
  std::size_t deleted = 0;
  Id next;
};

Survey survey(const Stream& stream, const Group& group, Id start, std::size_t count,
              std::int64_t idle_ms, UnixMillis now) {
  Survey found;
  std::size_t attempts = 10 * count;
  group.visit_pending(start, [&](const Pending& pending) {
    if (attempts-- == 0 || found.claimable + found.deleted == count) {
      found.next = pending.id;
      return false;
    }
    if (!stream.contains(pending.id)) {
      ++found.deleted;
    } else if (pending.idle_for(idle_ms, now)) {
      ++found.claimable;
    }
    return true;
  });
  return found;
}

// Replies with an array of `count`, each written by a call of `act` that returns true.
template <typename Act>
void reply_from_pending(resp::ReplyWriter& reply, const Group& group, Id from, std::size_t count,
                        Act act) {
  reply.array(count);
  while (count > 0) {
    const Pending pending = group.seek_pending(from).value();
    if (act(pending)) --count;
    from = pending.id.successor().value_or(kMaxId);
  }
}

}  // namespace

void xclaim(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  auto stream = ctx.open<Stream>(1, Lookup::kRead);
  Group group = group_or_no_key(stream, args, 1);
  const std::int64_t idle_ms = args.integer(4, "ERR Invalid min-idle-time argument for XCLAIM");
  Ids ids;
  for (const std::string_view word : args.words().subspan(5)) {
    const std::optional<Id> id = parse_id(word);
    if (!id) break;
    ids.push_back(*id);
  }
  const ClaimOptions options = parse_claim_options(ctx, 5 + ids.size());

  Recipient recipient(ctx, args.bytes(1), group, args.bytes(3));
  std::size_t claimed = 0;
  ctx.reply().begin_array();
  for (const Id id : ids) {
    const std::optional<Pending> pending = group.find_pending(id);
    if (!stream.contains(id)) {
      recipient.forget(id);
    } else if (pending ? pending->idle_for(idle_ms, ctx.unit().now()) : options.force) {
      claim(ctx, stream, recipient, pending.value_or(Pending{.id = id, .deliveries = 1}), options);
      ++claimed;
    }
  }
  ctx.reply().end_array(claimed);
  recipient.finish(claimed > 0);
  if (options.last_id > group.position().last_id) {
    move_group(ctx, args.bytes(1), group, {options.last_id, group.position().entries_read});
  }
}

void xautoclaim(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  const UnixMillis now = ctx.unit().now();
  // As in Redis, a miss counts even if the arguments are then refused.
  ctx.unit().find(ctx.session().database, args.bytes(1), Lookup::kRead, Stream::kType);
  const std::int64_t idle_ms = args.integer(4, "ERR Invalid min-idle-time argument for XAUTOCLAIM");
  const Id start = to_range_start(args.bytes(5));
  std::optional<std::int64_t> count;
  ClaimOptions options = {.delivered = now};
  parse_options(args, 6, [&](OptionParser& option) {
    return option.integer("count", count, {1, IntegerRange().max / 16}, "ERR COUNT must be > 0") ||
           option.flag("justid", options.only_ids);
  });
  auto stream = ctx.open<Stream>(1, Lookup::kPeek);
  Group group = group_or_no_key(stream, args, 1);

  Recipient recipient(ctx, args.bytes(1), group, args.bytes(3));
  const Survey found =
      survey(stream, group, start, static_cast<std::size_t>(count.value_or(100)), idle_ms, now);
  resp::ReplyWriter& reply = ctx.reply();
  reply.array(3);
  reply.bulk(IdText(found.next));
  reply_from_pending(reply, group, start, found.claimable, [&](const Pending& pending) {
    if (!pending.idle_for(idle_ms, now) || !stream.contains(pending.id)) return false;
    claim(ctx, stream, recipient, pending, options);
    return true;
  });
  reply_from_pending(reply, group, start, found.deleted, [&](const Pending& pending) {
    if (stream.contains(pending.id)) return false;
    reply.bulk(IdText(pending.id));
    recipient.forget(pending.id);
    return true;
  });
  recipient.finish(found.claimable > 0);
}

}  // namespace spillway::streams
