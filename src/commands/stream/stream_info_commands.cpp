#include "commands/families.h"
#include "commands/help.h"
#include "commands/stream/stream_arguments.h"
#include "commands/stream/stream_replies.h"
#include "values/stream/idempotence.h"

namespace spillway::streams {
namespace {

using resp::ReplyWriter;

// Each writes a name and its value.
void text_field(ReplyWriter& reply, std::string_view name, std::string_view text) {
  reply.bulk(name);
  reply.bulk(text);
}
template <std::integral Number>
void number_field(ReplyWriter& reply, std::string_view name, Number number) {
  reply.bulk(name);
  reply.integer(static_cast<std::int64_t>(number));
}
template <typename Number>
void number_field(ReplyWriter& reply, std::string_view name, std::optional<Number> number) {
  if (number) return number_field(reply, name, *number);
  reply.bulk(name);
  reply.null();
}
void entry_field(ReplyWriter& reply, std::string_view name, EntryCursor entry) {
  reply.bulk(name);
  entry.valid() ? reply_entry(reply, entry) : reply.null();
}

constexpr std::size_t kProgressFields = 3;
void progress_fields(ReplyWriter& reply, const Stream& stream, const Group& group) {
  text_field(reply, "last-delivered-id", IdText(group.position().last_id));
  number_field(reply, "entries-read", group.position().entries_read);
  number_field(reply, "lag", lag(group.position(), stream.state()));
}

constexpr std::size_t kStateFields = 13;
void state_fields(ReplyWriter& reply, Stream& stream, UnixMillis now) {
  const State& state = stream.state();
  const std::uint64_t nodes = stream.node_count();
  std::uint64_t producers = 0;
  std::uint64_t tokens = 0;
  Tokens(stream, now).for_each_producer([&](std::string_view /*producer*/, std::uint64_t count) {
    ++producers;
    tokens += count;
  });
  number_field(reply, "length", state.length);
  number_field(reply, "radix-tree-keys", nodes);
  number_field(reply, "radix-tree-nodes", nodes + 1);
  text_field(reply, "last-generated-id", IdText(state.last_id));
  text_field(reply, "max-deleted-entry-id", IdText(state.max_deleted_id));
  number_field(reply, "entries-added", state.entries_added);
  text_field(reply, "recorded-first-entry-id", IdText(state.first_id));
  number_field(reply, "idmp-duration", state.token_limits.seconds);
  number_field(reply, "idmp-maxsize", state.token_limits.count);
  number_field(reply, "pids-tracked", producers);
  number_field(reply, "iids-tracked", tokens);
  number_field(reply, "iids-added", state.tokens_added);
  number_field(reply, "iids-duplicates", state.duplicates);
}

// Up to `count` of the group's, or of one consumer's.
void pending_field(ReplyWriter& reply, const Group& group, const Consumer* owner,
                   std::uint64_t count) {
  std::size_t written = 0;
  const auto write = [&](const Pending& pending) {
    reply.array(owner != nullptr ? 3 : 4);
    reply.bulk(IdText(pending.id));
    if (owner == nullptr) reply.bulk(group.owner_name(pending));
    reply.integer(to_unix_ms(pending.delivered));
    reply.count(pending.deliveries);
    return ++written < count;
  };
  reply.bulk("pending");
  reply.begin_array();
  owner != nullptr ? group.visit_pending(*owner, kZeroId, write)
                   : group.visit_pending(kZeroId, write);
  reply.end_array(written);
}

void reply_full_group(ReplyWriter& reply, const Stream& stream, const Group& group,
                      std::uint64_t count) {
  reply.map(kProgressFields + 5);
  text_field(reply, "name", group.name());
  progress_fields(reply, stream, group);
  number_field(reply, "pel-count", group.pending_count());
  number_field(reply, "nacked-count", group.released_count());
  pending_field(reply, group, nullptr, count);
  reply.bulk("consumers");
  reply.array(group.consumer_count());
  group.for_each_consumer([&](const Consumer& consumer) {
    reply.map(5);
    text_field(reply, "name", consumer.name);
    number_field(reply, "seen-time", to_unix_ms(consumer.seen));
    number_field(reply, "active-time", consumer.active ? to_unix_ms(*consumer.active) : -1);
    number_field(reply, "pel-count", group.pending_count(consumer));
    pending_field(reply, group, &consumer, count);
  });
}

// How many entries each list of the full form shows.
std::uint64_t parse_full(const Arguments& args) {
  constexpr std::uint64_t kDefaultCount = 10;
  if (!args.is(3, "full") || !(args.size() == 4 || (args.size() == 6 && args.is(4, "count")))) {
    refuse_subcommand(args, "XINFO");
  }
  const std::int64_t count = args.size() == 6 ? args.integer(5) : -1;
  if (count < 0) return kDefaultCount;
  return count == 0 ? kNoCountLimit : static_cast<std::uint64_t>(count);
}

void xinfo_stream(CommandContext& ctx) {
  auto stream = ctx.open<Stream>(2, Lookup::kRead);
  if (!stream.exists()) throw CommandError(errors::kNoSuchKey);
  ReplyWriter& reply = ctx.reply();
  if (ctx.args().size() == 3) {
    reply.map(kStateFields + 3);
    state_fields(reply, stream, ctx.unit().now());
    number_field(reply, "groups", Group::count(stream));
    entry_field(reply, "first-entry", stream.seek(kZeroId));
    return entry_field(reply, "last-entry", stream.seek_back(kMaxId));
  }
  const std::uint64_t count = parse_full(ctx.args());
  reply.map(kStateFields + 2);
  state_fields(reply, stream, ctx.unit().now());
  reply.bulk("entries");
  reply_range(reply, stream, kZeroId, kMaxId, count);
  reply.bulk("groups");
  reply.array(Group::count(stream));
  for (auto group = Group::first(stream); group; group = group->next()) {
    reply_full_group(reply, stream, *group, count);
  }
}

void xinfo_groups(CommandContext& ctx) {
  auto stream = ctx.open<Stream>(2, Lookup::kRead);
  if (!stream.exists()) throw CommandError(errors::kNoSuchKey);
  ReplyWriter& reply = ctx.reply();
  reply.array(Group::count(stream));
  for (auto group = Group::first(stream); group; group = group->next()) {
    reply.map(3 + kProgressFields);
    text_field(reply, "name", group->name());
    number_field(reply, "consumers", group->consumer_count());
    number_field(reply, "pending", group->pending_count());
    progress_fields(reply, stream, *group);
  }
}

void xinfo_consumers(CommandContext& ctx) {
  auto stream = ctx.open<Stream>(2, Lookup::kRead);
  if (!stream.exists()) throw CommandError(errors::kNoSuchKey);
  const Group group = group_of_existing_key(stream, ctx.args(), 2);
  const auto ms_since = [now = ctx.unit().now()](UnixMillis time) {
    return std::max<std::int64_t>((now - time).count(), 0);
  };
  ReplyWriter& reply = ctx.reply();
  reply.array(group.consumer_count());
  group.for_each_consumer([&](const Consumer& consumer) {
    reply.map(4);
    text_field(reply, "name", consumer.name);
    number_field(reply, "pending", group.pending_count(consumer));
    number_field(reply, "idle", ms_since(consumer.seen));
    number_field(reply, "inactive", consumer.active ? ms_since(*consumer.active) : -1);
  });
}

constexpr CommandSpec kCommands[] = {
    {.name = "xinfo",
     .arity = -2,
     .since = "5.0.0",
     .summary = "Holds the subcommands that describe a stream."},
    {.name = "xinfo|stream",
     .arity = -3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kStream,
     .keys = {key_at(2, Access::kRead)},
     .handler = xinfo_stream,
     .since = "5.0.0",
     .summary = "Describes a stream, and with FULL all of its groups.",
     .usage = "<key> [FULL [COUNT <count>]]"},
    {.name = "xinfo|groups",
     .arity = 3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kStream,
     .keys = {key_at(2, Access::kRead)},
     .handler = xinfo_groups,
     .since = "5.0.0",
     .summary = "Describes a stream's groups.",
     .usage = "<key>"},
    {.name = "xinfo|consumers",
     .arity = 4,
     .flags = Flag::kReadOnly,
     .acl = Acl::kStream,
     .keys = {key_at(2, Access::kRead)},
     .tips = tips::kVaries,
     .handler = xinfo_consumers,
     .since = "5.0.0",
     .summary = "Describes a group's consumers.",
     .usage = "<key> <group>"},
    {.name = "xinfo|help",
     .arity = 2,
     .flags = Flag::kLoading | Flag::kStale,
     .acl = Acl::kStream,
     .handler = container_help,
     .since = "5.0.0",
     .summary = "Lists these subcommands."},
};

}  // namespace
}  // namespace spillway::streams

namespace spillway {

std::span<const CommandSpec> stream_info_commands() { return streams::kCommands; }

}  // namespace spillway
