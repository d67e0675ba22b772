// Commands that add, remove and read the members of a set.

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/key_effects.h"
#include "commands/scan_options.h"
#include "commands/set/random_members.h"
#include "commands/set/set_support.h"

namespace spillway {
namespace {

std::span<const std::string_view> members_given(const CommandContext& ctx) {
  return ctx.args().words().subspan(2);
}

void sadd(CommandContext& ctx) {
  auto set = ctx.open<Set>(1, Lookup::kWrite, set_limits(ctx.settings()));
  ctx.reply().count(set.add_all(members_given(ctx)));
}

void srem(CommandContext& ctx) {
  auto set = ctx.open<Set>(1, Lookup::kWrite);
  ctx.reply().count(set.remove_all(members_given(ctx)));
}

void smove(CommandContext& ctx) {
  const std::string_view member = ctx.args().bytes(3);
  auto source = ctx.open<Set>(1, Lookup::kWrite);
  if (source.empty()) return ctx.reply().integer(0);
  auto target = ctx.open<Set>(2, Lookup::kWrite, set_limits(ctx.settings()));
  const bool in_target = target.contains(member);
  if (ctx.args().bytes(1) == ctx.args().bytes(2)) return ctx.reply().integer(in_target ? 1 : 0);
  if (!source.remove(member)) return ctx.reply().integer(0);
  announce_edit(ctx, EventClass::kSet, "srem", ctx.args().bytes(1));
  if (!in_target) {
    target.add_all({&member, 1});
    ctx.notify(EventClass::kSet, "sadd", ctx.args().bytes(2));
  }
  ctx.reply().integer(1);
}

void scard(CommandContext& ctx) { ctx.reply().count(ctx.open<Set>(1, Lookup::kRead).size()); }

void sismember(CommandContext& ctx) {
  const auto set = ctx.open<Set>(1, Lookup::kRead);
  ctx.reply().integer(set.contains(ctx.args().bytes(2)) ? 1 : 0);
}

void smismember(CommandContext& ctx) {
  const auto set = ctx.open<Set>(1, Lookup::kRead);
  ctx.reply().array(members_given(ctx).size());
  for (const std::string_view member : members_given(ctx)) {
    ctx.reply().integer(set.contains(member) ? 1 : 0);
  }
}

void smembers(CommandContext& ctx) { reply_members(ctx.reply(), ctx.open<Set>(1, Lookup::kRead)); }

void sscan(CommandContext& ctx) {
  const std::uint64_t start = to_cursor(ctx.args().bytes(2));
  const auto set = ctx.open<Set>(1, Lookup::kRead);
  // Redis does not look at the options if the key is missing.
  const ScanOptions options =
      set.exists() ? parse_scan_options(ctx.args(), 3, Set::kType) : ScanOptions{};
  const auto step = [&](std::uint64_t cursor, std::uint64_t count, AddElement add) {
    return set.scan(cursor, count, [&](std::string_view member) {
      if (options.matches(member)) add(member);
    });
  };
  reply_scan(ctx, start, options.count, step);
}

constexpr CommandSpec kCommands[] = {
    {.name = "sadd",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kSet,
     .keys = {key_at(1, Access::kInsert)},
     .members = {2},
     .handler = sadd,
     .since = "1.0.0",
     .summary = "Adds members to a set, and counts those that are new.",
     .usage = "<key> <member> [<member> ...]"},
    {.name = "srem",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kSet,
     .keys = {key_at(1, Access::kDelete)},
     .members = {2},
     .handler = srem,
     .since = "1.0.0",
     .summary = "Removes members from a set, and counts those that it had.",
     .usage = "<key> <member> [<member> ...]"},
    {.name = "smove",
     .arity = 4,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kSet,
     .keys = {key_at(1, Access::kRead | Access::kDelete), key_at(2, Access::kInsert)},
     .handler = smove,
     .since = "1.0.0",
     .summary = "Takes a member out of one set and puts it in another.",
     .usage = "<source> <destination> <member>"},
    {.name = "spop",
     .arity = -2,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kSet,
     .keys = {key_at(1, Access::kRead | Access::kDelete)},
     .tips = tips::kVaries,
     .handler = spop,
     .since = "1.0.0",
     .summary = "Takes random members out of a set.",
     .usage = "<key> [<count>]"},
    {.name = "scard",
     .arity = 2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kSet,
     .keys = {key_at(1, Access::kMetadata)},
     .handler = scard,
     .since = "1.0.0",
     .summary = "Counts the members of a set.",
     .usage = "<key>"},
    {.name = "sismember",
     .arity = 3,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kSet,
     .keys = {key_at(1, Access::kMetadata)},
     .members = {2},
     .handler = sismember,
     .since = "1.0.0",
     .summary = "Tells whether a set has a member.",
     .usage = "<key> <member>"},
    {.name = "smismember",
     .arity = -3,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kSet,
     .keys = {key_at(1, Access::kRead)},
     .members = {2, 3},
     .handler = smismember,
     .since = "6.2.0",
     .summary = "Tells for each of several members whether a set has it.",
     .usage = "<key> <member> [<member> ...]"},
    {.name = "smembers",
     .arity = 2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSet,
     .keys = {key_at(1, Access::kRead)},
     .tips = tips::kOrderVaries,
     .handler = smembers,
     .since = "1.0.0",
     .summary = "Lists all that a set holds.",
     .usage = "<key>"},
    {.name = "srandmember",
     .arity = -2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSet,
     .keys = {key_at(1, Access::kRead)},
     .tips = tips::kVaries,
     .handler = srandmember,
     .since = "1.0.0",
     .summary = "Picks random members of a set. With a negative count they may repeat.",
     .usage = "<key> [<count>]"},
    {.name = "sscan",
     .arity = -3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSet,
     .keys = {key_at(1, Access::kRead)},
     .tips = tips::kVaries,
     .handler = sscan,
     .since = "2.8.0",
     .summary = "Lists a set a part at a time.",
     .usage = "<key> <cursor> [MATCH <pattern>] [COUNT <count>]"},
};

}  // namespace

std::span<const CommandSpec> set_commands() { return kCommands; }

}  // namespace spillway
