#include <fmt/core.h>

#include "commands/families.h"
#include "commands/stream/claiming.h"
#include "commands/stream/deleting.h"
#include "commands/stream/stream_arguments.h"

namespace spillway::streams {
namespace {

void xack(CommandContext& ctx) {
  auto stream = ctx.open<Stream>(1, Lookup::kRead);
  std::optional<Group> group = Group::find(stream, ctx.args().bytes(2));
  if (!group) return ctx.reply().integer(0);
  std::size_t acknowledged = 0;
  for (const Id id : to_ids(ctx.args().words().subspan(3))) {
    acknowledged += group->acknowledge(id) ? 1 : 0;
  }
  ctx.notify_nothing();
  ctx.reply().count(acknowledged);
}

struct Release {
  bool silent = false;
  std::optional<std::int64_t> deliveries;
  bool force = false;
  Ids ids;
};

Release parse_release(const Arguments& args) {
  Release release = {.silent = args.is(3, "silent")};
  if (args.is(3, "fatal")) {
    release.deliveries = Pending::kDeliveriesMax;
  } else if (!release.silent && !args.is(3, "fail")) {
    throw CommandError("ERR mode must be SILENT, FAIL, or FATAL");
  }
  IdWords words;
  parse_options(args, 4, [&](OptionParser& option) {
    if (option.keyword("ids", 1)) {
      const std::int64_t count =
          to_integer(option.take(), {.min = 1}, "ERR numids must be a positive integer");
      words = take_id_words(option, count, "ERR number of IDs doesn't match numids");
    } else if (option.integer("retrycount", release.deliveries)) {
      if (release.deliveries < 0) throw CommandError("ERR Invalid RETRYCOUNT value, must be >= 0");
    } else if (!option.flag("force", release.force)) {
      throw CommandError(fmt::format("ERR Unrecognized XNACK option '{}'",
                                     errors::up_to_zero_byte(option.peek())));
    }
    return true;
  });
  if (words.empty()) throw CommandError("ERR syntax error, expected IDS keyword");
  release.ids = to_ids(words);
  return release;
}

void xnack(CommandContext& ctx) {
  auto stream = ctx.open<Stream>(1, Lookup::kWrite);
  Group group = group_or_no_key(stream, ctx.args(), 1);
  const Release release = parse_release(ctx.args());
  std::size_t released = 0;
  for (const Id id : release.ids) {
    const std::optional<Pending> pending = group.find_pending(id);
    if (!pending && !(release.force && stream.contains(id))) continue;
    std::uint64_t deliveries = pending ? pending->deliveries : 0;
    if (release.silent && deliveries > 0) --deliveries;
    if (release.deliveries) deliveries = static_cast<std::uint64_t>(*release.deliveries);
    group.put({.id = id, .deliveries = deliveries});
    ++released;
  }
  ctx.notify_nothing();
  ctx.reply().count(released);
}

void reply_pending_summary(resp::ReplyWriter& reply, const Group& group) {
  const std::optional<Pending> first = group.seek_pending(kZeroId);
  reply.array(4);
  reply.count(group.pending_count());
  if (!first) {
    reply.null();
    reply.null();
    return reply.null_array();
  }
  reply.bulk(IdText(first->id));
  reply.bulk(IdText(group.last_pending_id()));
  std::size_t owners = 0;
  reply.begin_array();
  group.for_each_consumer([&](const Consumer& consumer) {
    const std::uint64_t count = group.pending_count(consumer);
    if (count == 0) return;
    reply.array(2);
    reply.bulk(consumer.name);
    reply.bulk(to_decimal(count));
    ++owners;
  });
  reply.end_array(owners);
}

struct PendingRange {
  std::int64_t idle_ms = 0;
  std::int64_t count = 0;
  Id first;
  Id last;
  std::optional<std::string_view> consumer;
};

PendingRange parse_pending_range(const Arguments& args) {
  if (args.size() < 6 || args.size() > 9) throw CommandError(errors::kSyntax);
  PendingRange range;
  std::size_t start = 3;
  if (args.is(3, "idle")) {
    range.idle_ms = args.integer(4);
    if (args.size() < 8) throw CommandError(errors::kSyntax);
    start = 5;
  }
  range.count = args.integer(start + 2);
  range.first = to_range_start(args.bytes(start));
  range.last = to_range_end(args.bytes(start + 1));
  if (start + 3 < args.size()) range.consumer = args.bytes(start + 3);
  return range;
}

void reply_pending_range(resp::ReplyWriter& reply, const Group& group, const PendingRange& range,
                         UnixMillis now) {
  std::int64_t written = 0;
  const auto write = [&](const Pending& pending) {
    if (written >= range.count || pending.id > range.last) return false;
    if (!pending.idle_for(range.idle_ms, now)) return true;
    reply.array(4);
    reply.bulk(IdText(pending.id));
    reply.bulk(group.owner_name(pending));
    reply.integer(pending.released() ? -1 : pending.idle_ms(now));
    reply.count(pending.deliveries);
    ++written;
    return true;
  };
  reply.begin_array();
  if (!range.consumer) {
    group.visit_pending(range.first, write);
  } else if (const std::optional<Consumer> consumer = group.find_consumer(*range.consumer)) {
    group.visit_pending(*consumer, range.first, write);
  }
  reply.end_array(static_cast<std::size_t>(written));
}

void xpending(CommandContext& ctx) {
  std::optional<PendingRange> range;
  if (ctx.args().size() > 3) range = parse_pending_range(ctx.args());
  auto stream = ctx.open<Stream>(1, Lookup::kRead);
  const Group group = group_or_no_key(stream, ctx.args(), 1);
  range ? reply_pending_range(ctx.reply(), group, *range, ctx.unit().now())
        : reply_pending_summary(ctx.reply(), group);
}

constexpr CommandSpec kCommands[] = {
    {.name = "xack",
     .arity = -4,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kStream,
     .keys = {key_at(1, Access::kUpdate)},
     .audience = Audience::kNobody,
     .handler = xack,
     .since = "5.0.0",
     .summary = "Takes entries off a group's pending list.",
     .usage = "<key> <group> <id> [<id> ...]"},
    {.name = "xackdel",
     .arity = -6,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kStream,
     .keys = {key_at(1, Access::kUpdate | Access::kDelete)},
     .handler = xackdel,
     .since = "8.2.0",
     .summary = "Acknowledges entries and deletes them.",
     .usage = "<key> <group> [KEEPREF | DELREF | ACKED] IDS <numids> <id> [<id> ...]"},
    {.name = "xnack",
     .arity = -7,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kStream,
     .keys = {key_at(1, Access::kUpdate)},
     .audience = Audience::kBlockedClients,
     .handler = xnack,
     .since = "8.8.0",
     .summary = "Releases pending entries, for any consumer to claim at once.",
     .usage = "<key> <group> <SILENT | FAIL | FATAL> IDS <numids> <id> [<id> ...] [RETRYCOUNT "
              "<count>] [FORCE]"},
    {.name = "xpending",
     .arity = -3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kStream,
     .keys = {key_at(1, Access::kRead)},
     .tips = tips::kVaries,
     .handler = xpending,
     .since = "5.0.0",
     .summary = "Sums up or lists a group's pending entries.",
     .usage = "<key> <group> [[IDLE <min-idle-time>] <start> <end> <count> [<consumer>]]"},
    {.name = "xclaim",
     .arity = -6,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kStream,
     .keys = {key_at(1, Access::kUpdate)},
     .audience = Audience::kBlockedClients,
     .tips = tips::kVaries,
     .handler = xclaim,
     .since = "5.0.0",
     .summary = "Gives the named pending entries to a consumer.",
     .usage = "<key> <group> <consumer> <min-idle-time> <id> [<id> ...] [IDLE <ms>] [TIME "
              "<unix-time-milliseconds>] [RETRYCOUNT <count>] [FORCE] [JUSTID] [LASTID <lastid>]"},
    {.name = "xautoclaim",
     .arity = -6,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kStream,
     .keys = {key_at(1, Access::kDelete)},
     .audience = Audience::kBlockedClients,
     .tips = tips::kVaries,
     .handler = xautoclaim,
     .since = "6.2.0",
     .summary = "Gives a consumer the pending entries that have been idle.",
     .usage = "<key> <group> <consumer> <min-idle-time> <start> [COUNT <count>] [JUSTID]"},
};

}  // namespace
}  // namespace spillway::streams

namespace spillway {

std::span<const CommandSpec> stream_pending_commands() { return streams::kCommands; }

}  // namespace spillway
