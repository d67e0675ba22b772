#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/help.h"
#include "commands/limits.h"
#include "commands/pubsub/channels.h"
#include "commands/server_control.h"
#include "spillway/glob.h"

namespace spillway {
namespace {

Channels& channels(CommandContext& ctx) { return *ctx.services().channels; }

// Shard channels are counted apart from the other two.
void confirm(CommandContext& ctx, Topic topic, std::string_view verb,
             std::optional<std::string_view> name) {
  constexpr std::array<std::string_view, 3> kPrefixes = {"", "p", "s"};
  const std::size_t shards = channels(ctx).names_of(ctx.session(), Topic::kShardChannel).size();
  ctx.reply().push(3);
  ctx.reply().bulk(std::string(kPrefixes[static_cast<std::size_t>(topic)]).append(verb));
  name ? ctx.reply().bulk(*name) : ctx.reply().null();
  ctx.reply().count(topic == Topic::kShardChannel ? shards : ctx.session().subscriptions - shards);
}

template <Topic kTopic>
void subscribe(CommandContext& ctx) {
  if (kTopic == Topic::kShardChannel && !ctx.may_block()) {
    throw CommandError("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client");
  }
  if (kTopic == Topic::kPattern) std::ranges::for_each(ctx.args().words().subspan(1), check_glob);
  for (const std::string_view name : ctx.args().words().subspan(1)) {
    channels(ctx).subscribe(ctx.session(), kTopic, name);
    confirm(ctx, kTopic, "subscribe", name);
  }
}

template <Topic kTopic>
void unsubscribe(CommandContext& ctx) {
  const auto leave = [&](std::string_view name) {
    channels(ctx).unsubscribe(ctx.session(), kTopic, name);
    confirm(ctx, kTopic, "unsubscribe", name);
  };
  for (const std::string_view name : ctx.args().words().subspan(1)) leave(name);
  if (ctx.args().size() > 1) return;
  const Channels::Names all = channels(ctx).names_of(ctx.session(), kTopic);
  for (const std::string& name : all) leave(name);
  if (all.empty()) confirm(ctx, kTopic, "unsubscribe", std::nullopt);
}

template <Topic kTopic>
void publish(CommandContext& ctx) {
  ctx.reply().count(channels(ctx).publish(kTopic, ctx.args().bytes(1), ctx.args().bytes(2)));
  // A script in a log may publish, and must go on to its writes.
  if (!ctx.unit().replaying()) ctx.server().pass_on(ctx.args());
}

template <Topic kTopic>
void list_channels(CommandContext& ctx) {
  if (ctx.args().size() > 3)
    throw CommandError(errors::bad_subcommand("PUBSUB", ctx.args().bytes(1)));
  if (ctx.args().size() == 3) check_glob(ctx.args().bytes(2));
  std::size_t listed = 0;
  ctx.reply().begin_array();
  channels(ctx).visit(kTopic, [&](std::string_view name) {
    if (ctx.args().size() == 3 && !glob_matches(ctx.args().bytes(2), name)) return;
    ctx.reply().bulk(name);
    ++listed;
  });
  ctx.reply().end_array(listed);
}

template <Topic kTopic>
void count_subscribers(CommandContext& ctx) {
  ctx.reply().array(2 * (ctx.args().size() - 2));
  for (const std::string_view name : ctx.args().words().subspan(2)) {
    ctx.reply().bulk(name);
    ctx.reply().count(channels(ctx).subscribers(kTopic, name));
  }
}

void count_patterns(CommandContext& ctx) {
  ctx.reply().count(channels(ctx).count(Topic::kPattern));
}

constexpr KeySpec shard_channels(std::int8_t last) {
  return {.first = 1, .last = last, .not_key = true};
}

constexpr Flag kAnyTime = Flag::kPubSub | Flag::kLoading | Flag::kStale;
constexpr Flag kSubscribing = kAnyTime | Flag::kNoScript | Flag::kWhileSubscribed;
constexpr Flag kPublishing = kAnyTime | Flag::kFast | Flag::kMayWrite;

constexpr CommandSpec kCommands[] = {
    {.name = "subscribe",
     .arity = -2,
     .flags = kSubscribing | Flag::kDenyOom,
     .handler = subscribe<Topic::kChannel>,
     .since = "2.0.0",
     .summary = "Starts to receive the messages of channels.",
     .usage = "<channel> [<channel> ...]"},
    {.name = "psubscribe",
     .arity = -2,
     .flags = kSubscribing | Flag::kDenyOom,
     .handler = subscribe<Topic::kPattern>,
     .since = "2.0.0",
     .summary = "Starts to receive the messages of the channels that match patterns.",
     .usage = "<pattern> [<pattern> ...]"},
    {.name = "ssubscribe",
     .arity = -2,
     .flags = kSubscribing | Flag::kDenyOom,
     .keys = {shard_channels(-1)},
     .handler = subscribe<Topic::kShardChannel>,
     .since = "7.0.0",
     .summary = "Starts to receive the messages of shard channels.",
     .usage = "<shardchannel> [<shardchannel> ...]"},
    {.name = "unsubscribe",
     .arity = -1,
     .flags = kSubscribing,
     .handler = unsubscribe<Topic::kChannel>,
     .since = "2.0.0",
     .summary = "Leaves some channels, or all.",
     .usage = "[<channel> ...]"},
    {.name = "punsubscribe",
     .arity = -1,
     .flags = kSubscribing,
     .handler = unsubscribe<Topic::kPattern>,
     .since = "2.0.0",
     .summary = "Leaves some patterns, or all.",
     .usage = "[<pattern> ...]"},
    {.name = "sunsubscribe",
     .arity = -1,
     .flags = kSubscribing,
     .keys = {shard_channels(-1)},
     .handler = unsubscribe<Topic::kShardChannel>,
     .since = "7.0.0",
     .summary = "Leaves some shard channels, or all.",
     .usage = "[<shardchannel> ...]"},
    {.name = "publish",
     .arity = 3,
     .flags = kPublishing,
     .handler = publish<Topic::kChannel>,
     .since = "2.0.0",
     .summary = "Sends a message to the subscribers of a channel.",
     .usage = "<channel> <message>"},
    {.name = "spublish",
     .arity = 3,
     .flags = kPublishing,
     .keys = {shard_channels(1)},
     .handler = publish<Topic::kShardChannel>,
     .since = "7.0.0",
     .summary = "Sends a message to the subscribers of a shard channel.",
     .usage = "<shardchannel> <message>"},
    {.name = "pubsub", .arity = -2, .since = "2.8.0", .summary = "Reports on subscriptions."},
    {.name = "pubsub|channels",
     .arity = -2,
     .flags = kAnyTime,
     .handler = list_channels<Topic::kChannel>,
     .since = "2.8.0",
     .summary = "Lists the channels that have subscribers.",
     .usage = "[<pattern>]"},
    {.name = "pubsub|shardchannels",
     .arity = -2,
     .flags = kAnyTime,
     .handler = list_channels<Topic::kShardChannel>,
     .since = "7.0.0",
     .summary = "Lists the shard channels that have subscribers.",
     .usage = "[<pattern>]"},
    {.name = "pubsub|numsub",
     .arity = -2,
     .flags = kAnyTime,
     .handler = count_subscribers<Topic::kChannel>,
     .since = "2.8.0",
     .summary = "Counts the subscribers of each channel.",
     .usage = "[<channel> ...]"},
    {.name = "pubsub|shardnumsub",
     .arity = -2,
     .flags = kAnyTime,
     .handler = count_subscribers<Topic::kShardChannel>,
     .since = "7.0.0",
     .summary = "Counts the subscribers of each shard channel.",
     .usage = "[<shardchannel> ...]"},
    {.name = "pubsub|numpat",
     .arity = 2,
     .flags = kAnyTime,
     .handler = count_patterns,
     .since = "2.8.0",
     .summary = "Counts the patterns that have subscribers."},
    {.name = "pubsub|help",
     .arity = 2,
     .flags = Flag::kLoading | Flag::kStale,
     .handler = container_help,
     .since = "6.2.0",
     .summary = "Lists these subcommands."},
};

}  // namespace

std::span<const CommandSpec> pubsub_commands() { return kCommands; }

}  // namespace spillway
