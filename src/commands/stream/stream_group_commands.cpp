#include "commands/families.h"
#include "commands/help.h"
#include "commands/stream/recipient.h"
#include "commands/stream/stream_arguments.h"

namespace spillway::streams {
namespace {

struct GroupOptions {
  bool make_stream = false;
  std::optional<std::int64_t> entries_read;
};

GroupOptions parse_group_options(const Arguments& args, bool creates) {
  GroupOptions options;
  parse_options(args, 5, [&](OptionParser& option) {
    if (creates && option.flag("mkstream", options.make_stream)) return true;
    if (!option.integer("entriesread", options.entries_read)) refuse_subcommand(args, "XGROUP");
    if (options.entries_read < -1) {
      throw CommandError("ERR value for ENTRIESREAD must be positive or -1");
    }
    return true;
  });
  return options;
}

void require_key(const Opened<Stream>& stream) {
  if (stream.exists()) return;
  throw CommandError(
      "ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to "
      "use the MKSTREAM option to create an empty stream automatically.");
}

std::optional<std::uint64_t> entries_read(const GroupOptions& options, const Stream& stream) {
  if (options.entries_read.value_or(-1) == -1) return std::nullopt;
  return std::min(static_cast<std::uint64_t>(*options.entries_read), stream.state().entries_added);
}

void xgroup_create(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  const GroupOptions options = parse_group_options(args, /*creates=*/true);
  auto stream = ctx.open<Stream>(2, Lookup::kWrite);
  if (!options.make_stream) require_key(stream);
  if (args.size() > 8) refuse_subcommand(args, "XGROUP");
  const Id id = args.bytes(4) == "$" ? stream.state().last_id : to_id(args.bytes(4));
  if (Group::find(stream, args.bytes(3))) {
    throw CommandError("BUSYGROUP Consumer Group name already exists");
  }

  if (!stream.exists()) stream.create(default_token_limits(ctx.settings()));
  Group::create(stream, args.bytes(3), {id, entries_read(options, stream)});
  ctx.reply().ok();
}

void xgroup_setid(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  const GroupOptions options = parse_group_options(args, /*creates=*/false);
  auto stream = ctx.open<Stream>(2, Lookup::kWrite);
  require_key(stream);
  Group group = group_of_existing_key(stream, args, 2);
  if (args.size() > 7) refuse_subcommand(args, "XGROUP");
  const Id id = args.bytes(4) == "$" ? stream.state().last_id : to_id_or_end(args.bytes(4));

  Position position = {id, entries_read(options, stream)};
  // Reading on from a wrong count can take it past the entries added, and the log has that.
  if (position.entries_read && ctx.unit().replaying()) position.entries_read = options.entries_read;
  move_group(ctx, args.bytes(2), group, position);
  ctx.reply().ok();
}

void xgroup_destroy(CommandContext& ctx) {
  auto stream = ctx.open<Stream>(2, Lookup::kWrite);
  require_key(stream);
  std::optional<Group> group = Group::find(stream, ctx.args().bytes(3));
  if (group) group->destroy();
  ctx.reply().integer(group ? 1 : 0);
}

void xgroup_createconsumer(CommandContext& ctx) {
  auto stream = ctx.open<Stream>(2, Lookup::kWrite);
  require_key(stream);
  Group group = group_of_existing_key(stream, ctx.args(), 2);
  const bool is_new = !group.find_consumer(ctx.args().bytes(4));
  if (is_new) group.create_consumer(ctx.args().bytes(4), ctx.unit().now());
  ctx.reply().integer(is_new ? 1 : 0);
}

void xgroup_delconsumer(CommandContext& ctx) {
  auto stream = ctx.open<Stream>(2, Lookup::kWrite);
  require_key(stream);
  Group group = group_of_existing_key(stream, ctx.args(), 2);
  const std::optional<Consumer> consumer = group.find_consumer(ctx.args().bytes(4));
  ctx.reply().count(consumer ? group.pending_count(*consumer) : 0);
  if (consumer) group.erase(*consumer);
}

constexpr CommandSpec kCommands[] = {
    {.name = "xgroup",
     .arity = -2,
     .since = "5.0.0",
     .summary = "Holds the subcommands that manage consumer groups."},
    {.name = "xgroup|create",
     .arity = -5,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kStream,
     .keys = {key_at(2, Access::kInsert)},
     .audience = Audience::kBlockedClients,
     .event = "xgroup-create",
     .handler = xgroup_create,
     .since = "5.0.0",
     .summary = "Adds a group that reads on from an ID.",
     .usage = "<key> <group> <id>|$ [MKSTREAM] [ENTRIESREAD <count>]"},
    {.name = "xgroup|setid",
     .arity = -5,
     .flags = Flag::kWrite,
     .acl = Acl::kStream,
     .keys = {key_at(2, Access::kUpdate)},
     .audience = Audience::kBlockedClients,
     .event = "xgroup-setid",
     .handler = xgroup_setid,
     .since = "5.0.0",
     .summary = "Makes a group read on from another ID.",
     .usage = "<key> <group> <id>|$ [ENTRIESREAD <count>]"},
    {.name = "xgroup|destroy",
     .arity = 4,
     .flags = Flag::kWrite,
     .acl = Acl::kStream,
     .keys = {key_at(2, Access::kDelete)},
     .audience = Audience::kBlockedClients,
     .event = "xgroup-destroy",
     .handler = xgroup_destroy,
     .since = "5.0.0",
     .summary = "Removes a group, with its consumers and pending entries.",
     .usage = "<key> <group>"},
    {.name = "xgroup|createconsumer",
     .arity = 5,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kStream,
     .keys = {key_at(2, Access::kInsert)},
     .audience = Audience::kNobody,
     .event = "xgroup-createconsumer",
     .handler = xgroup_createconsumer,
     .since = "6.2.0",
     .summary = "Adds a consumer to a group.",
     .usage = "<key> <group> <consumer>"},
    {.name = "xgroup|delconsumer",
     .arity = 5,
     .flags = Flag::kWrite,
     .acl = Acl::kStream,
     .keys = {key_at(2, Access::kDelete)},
     .audience = Audience::kNobody,
     .event = "xgroup-delconsumer",
     .handler = xgroup_delconsumer,
     .since = "5.0.0",
     .summary = "Removes a consumer, with its pending entries.",
     .usage = "<key> <group> <consumer>"},
    {.name = "xgroup|help",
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

std::span<const CommandSpec> stream_group_commands() { return streams::kCommands; }

}  // namespace spillway
