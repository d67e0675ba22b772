#include <fmt/core.h>

#include "commands/blocking.h"
#include "commands/families.h"
#include "commands/stream/group_read.h"
#include "commands/stream/stream_arguments.h"
#include "commands/stream/stream_replies.h"

namespace spillway::streams {
namespace {

void xlen(CommandContext& ctx) { ctx.reply().count(ctx.open<Stream>(1, Lookup::kRead).length()); }

template <bool kBackwards>
void xrange(CommandContext& ctx) {
  const Id first = to_range_start(ctx.args().bytes(kBackwards ? 3 : 2));
  const Id last = to_range_end(ctx.args().bytes(kBackwards ? 2 : 3));
  std::optional<std::int64_t> count;
  parse_options(ctx.args(), 4,
                [&](OptionParser& option) { return option.integer("count", count); });
  const auto stream = ctx.open<Stream>(1, Lookup::kRead);
  if (!stream.exists()) return ctx.reply().array(0);
  if (count && *count <= 0) return ctx.reply().null_array();
  reply_range(ctx.reply(), stream, first, last,
              count ? static_cast<std::uint64_t>(*count) : kNoCountLimit, kBackwards);
}

// Of XREAD or XREADGROUP. The IDs follow the keys.
struct ReadRequest : GroupRequest {
  std::optional<std::string_view> group;
  bool blocks = false;
  Wait wait = {.type = ValueType::kStream};

  std::size_t key_at(std::size_t index) const { return wait.first_key + index; }
  std::size_t id_at(std::size_t index) const { return key_at(index) + wait.key_count; }
};

bool take_group_option(OptionParser& option, bool grouped, ReadRequest& request) {
  const auto takes = [&](std::string_view name, std::size_t values) {
    if (!option.keyword(name, values)) return false;
    if (grouped) return true;
    throw CommandError(fmt::format(
        "ERR The {} option is only supported by XREADGROUP. You called XREAD instead.", name));
  };
  if (takes("GROUP", 2)) {
    request.group = option.take();
    request.consumer = option.take();
  } else if (takes("NOACK", 0)) {
    request.no_ack = true;
  } else if (takes("CLAIM", 1)) {
    request.claim_idle_ms =
        to_integer(option.take(), "ERR min-idle-time is not an integer or out of range");
    if (request.claim_idle_ms < 0)
      throw CommandError("ERR min-idle-time must be a positive integer");
  } else {
    return false;
  }
  return true;
}

ReadRequest parse_read(CommandContext& ctx, bool grouped) {
  ReadRequest request;
  OptionParser option(ctx.args(), 1, Repeats::kAllowed);
  while (!option.keyword("streams", 1)) {
    if (option.keyword("count", 1)) {
      const std::int64_t count = to_integer(option.take());
      request.count = count > 0 ? static_cast<std::uint64_t>(count) : kNoCountLimit;
    } else if (option.keyword("block", 1)) {
      request.blocks = true;
      request.wait.deadline = deadline_after_milliseconds(ctx, option.take());
    } else if (!take_group_option(option, grouped, request)) {
      throw CommandError(errors::kSyntax);
    }
  }
  const std::size_t words = skip_rest(option);
  if (words % 2 != 0) {
    throw CommandError(fmt::format(
        "ERR Unbalanced '{}' list of streams: for each stream key an {} must be specified.",
        grouped ? "xreadgroup" : "xread", grouped ? "ID or '>'" : "ID, '+', or '$'"));
  }
  if (grouped && !request.group) throw CommandError("ERR Missing GROUP option for XREADGROUP");
  request.wait.first_key = ctx.args().size() - words;
  request.wait.key_count = words / 2;
  request.wait.on_any_change = grouped;
  return request;
}

// The ID after which XREAD reads.
Id read_after(const Stream& stream, std::string_view text) {
  if (text == "$") return stream.state().last_id;
  if (text == "+") return stream.top_id().predecessor().value_or(kZeroId);
  if (text == ">") {
    throw CommandError(
        "ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> "
        "<consumer> option.");
  }
  return to_id(text);
}

void xread(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  ReadRequest request = parse_read(ctx, /*grouped=*/false);
  StreamsReply streams(ctx.reply());
  Ids ids;
  for (std::size_t index = 0; index < request.wait.key_count; ++index) {
    const auto stream = ctx.open<Stream>(request.key_at(index), Lookup::kRead);
    const Id after = ids.emplace_back(read_after(stream, args.bytes(request.id_at(index))));
    if (!stream.has_entry_after(after)) continue;
    streams.begin_stream(args.bytes(request.key_at(index)));
    reply_range(ctx.reply(), stream, *after.successor(), kMaxId, request.count);
  }
  if (streams.finish()) return;
  if (!request.blocks) return ctx.reply().null_array();

  for (std::size_t index = 0; index < ids.size(); ++index) {
    if (args.bytes(request.id_at(index)) != "$") continue;
    std::vector<std::string>& words = request.wait.words;
    if (words.empty()) words.assign(args.words().begin(), args.words().end());
    words[request.id_at(index)] = std::string_view(IdText(ids[index]));
  }
  block_or_time_out(ctx, std::move(request.wait));
}

// Checks that the group exists. As in Redis, the highest ID stands for ">".
Id check_group_read(CommandContext& ctx, const ReadRequest& request, std::size_t index) {
  auto stream = ctx.open<Stream>(request.key_at(index), Lookup::kRead);
  if (!Group::find(stream, *request.group)) {
    throw CommandError(fmt::format(
        "NOGROUP No such key '{}' or consumer group '{}' in XREADGROUP with GROUP option",
        errors::up_to_zero_byte(ctx.args().bytes(request.key_at(index))),
        errors::up_to_zero_byte(*request.group)));
  }
  const std::string_view text = ctx.args().bytes(request.id_at(index));
  if (text == "$" || text == "+") {
    throw CommandError(fmt::format(
        "ERR The {0} ID is meaningless in the context of XREADGROUP: you want to read the history "
        "of this consumer by specifying a proper ID, or use the > ID to get new messages. The {0} "
        "ID would just return an empty result set.",
        text));
  }
  return text == ">" ? kMaxId : to_id(text);
}

void xreadgroup(CommandContext& ctx) {
  ReadRequest request = parse_read(ctx, /*grouped=*/true);
  Ids ids;
  for (std::size_t index = 0; index < request.wait.key_count; ++index) {
    ids.push_back(check_group_read(ctx, request, index));
  }
  StreamsReply streams(ctx.reply());
  for (std::size_t index = 0; index < ids.size(); ++index) {
    auto stream = ctx.open<Stream>(request.key_at(index), Lookup::kPeek);
    Group group = Group::find(stream, *request.group).value();
    GroupRead read(ctx, ctx.args().bytes(request.key_at(index)), stream, group, request);
    ids[index] == kMaxId ? read.news(streams) : read.history(streams, ids[index]);
    if (const std::optional<UnixMillis> next = read.next_claim()) {
      request.wait.retry_at = std::min(*next, request.wait.retry_at.value_or(*next));
    }
  }
  if (streams.finish()) return;
  request.blocks ? block_or_time_out(ctx, std::move(request.wait)) : ctx.reply().null_array();
}

// A group or a consumer may be called "streams" too.
std::size_t locate_group_read_keys(const Arguments& args) {
  for (std::size_t index = 1; index + 1 < args.size(); ++index) {
    if (args.is(index, "streams")) return index + 1;
    if (args.is(index, "group")) index += 2;
  }
  return 0;
}

constexpr KeySpec group_read_keys() {
  KeySpec keys = half_of_rest_after("STREAMS", 4, Access::kRead);
  keys.locate = locate_group_read_keys;
  return keys;
}

constexpr CommandSpec kCommands[] = {
    {.name = "xlen",
     .arity = 2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kStream,
     .keys = {key_at(1, Access::kMetadata)},
     .handler = xlen,
     .since = "5.0.0",
     .summary = "Counts a stream's entries.",
     .usage = "<key>"},
    {.name = "xrange",
     .arity = -4,
     .flags = Flag::kReadOnly,
     .acl = Acl::kStream,
     .keys = {key_at(1, Access::kRead)},
     .handler = xrange<false>,
     .since = "5.0.0",
     .summary = "Reads the entries between two IDs.",
     .usage = "<key> <start> <end> [COUNT <count>]"},
    {.name = "xrevrange",
     .arity = -4,
     .flags = Flag::kReadOnly,
     .acl = Acl::kStream,
     .keys = {key_at(1, Access::kRead)},
     .handler = xrange<true>,
     .since = "5.0.0",
     .summary = "Reads the entries between two IDs, newest first.",
     .usage = "<key> <end> <start> [COUNT <count>]"},
    {.name = "xread",
     .arity = -4,
     .flags = Flag::kReadOnly | Flag::kBlocking,
     .acl = Acl::kStream,
     .keys = {half_of_rest_after("STREAMS", 1, Access::kRead)},
     .handler = xread,
     .since = "5.0.0",
     .summary = "Reads what follows an ID in each stream, and may wait for it.",
     .usage = "[COUNT <count>] [BLOCK <milliseconds>] STREAMS <key> [<key> ...] <id> [<id> ...]"},
    {.name = "xreadgroup",
     .arity = -7,
     .flags = Flag::kWrite | Flag::kBlocking,
     .acl = Acl::kStream,
     .keys = {group_read_keys()},
     .audience = Audience::kNobody,
     .handler = xreadgroup,
     .since = "5.0.0",
     .summary = "Delivers entries to a consumer of a group, and may wait for them.",
     .usage = "GROUP <group> <consumer> [COUNT <count>] [BLOCK <milliseconds>] [CLAIM "
              "<min-idle-time>] [NOACK] STREAMS <key> [<key> ...] <id> [<id> ...]"},
};

}  // namespace
}  // namespace spillway::streams

namespace spillway {

std::span<const CommandSpec> stream_read_commands() { return streams::kCommands; }

}  // namespace spillway
