// Commands that take members off either end of a sorted set, or wait to.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "commands/blocking.h"
#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/key_effects.h"
#include "commands/zset/element_replies.h"
#include "commands/zset/rank_removal.h"

namespace spillway {
namespace {

using Shape = ElementArray::Shape;

enum class End : std::uint8_t { kMin, kMax };

constexpr std::string_view pop_command(End end) { return end == End::kMax ? "ZPOPMAX" : "ZPOPMIN"; }

// Removes `count` elements, which must exist, after visiting them from that end inwards.
template <typename Visit>
void pop(CommandContext& ctx, Opened<SortedSet>& set, End end, std::uint64_t count, Visit visit) {
  const std::uint64_t first = end == End::kMax ? set.size() - count : 0;
  set.visit_ranks(first, count, end == End::kMax, visit);
  remove_ranks(ctx.unit(), set, {first, count});
  if (count == 0) return;
  announce_edit(ctx, EventClass::kZset, end == End::kMax ? "zpopmax" : "zpopmin", set.key().name());
}

// Replies with an array of up to `wanted` elements, and returns their number.
std::uint64_t pop_array(CommandContext& ctx, Opened<SortedSet>& set, End end, std::uint64_t wanted,
                        Shape shape) {
  const std::uint64_t count = std::min(wanted, set.size());
  ElementArray array(ctx.reply(), shape, count);
  pop(ctx, set, end, count, [&](SortedSet::Element element) { array.add(element); });
  return count;
}

void wait_for(CommandContext& ctx, std::size_t first_key, std::size_t key_count,
              std::optional<UnixMillis> deadline) {
  block_or_time_out(ctx, {.first_key = first_key,
                          .key_count = key_count,
                          .type = SortedSet::kType,
                          .deadline = deadline});
}

template <End kEnd>
void zpop(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() > 3) throw CommandError(errors::kSyntax);
  const bool counted = args.size() == 3;
  const std::uint64_t count = counted ? pop_count(args) : 1;
  auto set = ctx.open<SortedSet>(1, Lookup::kWrite);
  pop_array(ctx, set, kEnd, count, counted && ctx.reply().resp3() ? Shape::kPairs : Shape::kFlat);
}

template <End kEnd>
void bzpop(CommandContext& ctx) {
  const std::size_t key_count = ctx.args().size() - 2;
  const auto deadline = deadline_after_seconds(ctx, ctx.args().words().back());
  const auto serve = [&](std::string_view name, Opened<SortedSet>& set) {
    pop(ctx, set, kEnd, 1, [&](SortedSet::Element element) {
      ctx.reply().array(3);
      ctx.reply().bulk(name);
      ctx.reply().bulk(element.member());
      reply_double(ctx.reply(), element.score());
    });
    ctx.log_as({pop_command(kEnd), name});
  };
  if (!serve_first<SortedSet>(ctx, 1, key_count, serve)) wait_for(ctx, 1, key_count, deadline);
}

bool serve_multi_pop(CommandContext& ctx, const MultiPop& request) {
  const End end = request.from_back ? End::kMax : End::kMin;
  const auto serve = [&](std::string_view name, Opened<SortedSet>& set) {
    ctx.reply().array(2);
    ctx.reply().bulk(name);
    const std::uint64_t count = pop_array(ctx, set, end, request.count, Shape::kPairs);
    ctx.log_as({pop_command(end), name, to_decimal(count)});
  };
  return serve_first<SortedSet>(ctx, request.first_key, request.key_count, serve);
}

void zmpop(CommandContext& ctx) {
  if (!serve_multi_pop(ctx, parse_multi_pop(ctx.args(), 1, "min", "max"))) ctx.reply().null_array();
}

void bzmpop(CommandContext& ctx) {
  const MultiPop request = parse_multi_pop(ctx.args(), 2, "min", "max");
  const auto deadline = deadline_after_seconds(ctx, ctx.args().bytes(1));
  if (!serve_multi_pop(ctx, request)) wait_for(ctx, request.first_key, request.key_count, deadline);
}

constexpr CommandSpec kCommands[] = {
    {.name = "zpopmin",
     .arity = -2,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead | Access::kDelete)},
     .handler = zpop<End::kMin>,
     .since = "5.0.0",
     .summary = "Takes the lowest members off a sorted set.",
     .usage = "<key> [<count>]"},
    {.name = "zpopmax",
     .arity = -2,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead | Access::kDelete)},
     .handler = zpop<End::kMax>,
     .since = "5.0.0",
     .summary = "Takes the highest members off a sorted set.",
     .usage = "<key> [<count>]"},
    {.name = "bzpopmin",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kBlocking | Flag::kFast,
     .acl = Acl::kSortedSet,
     .keys = {key_range(1, -2, Access::kRead | Access::kDelete)},
     .handler = bzpop<End::kMin>,
     .since = "5.0.0",
     .summary = "Takes the lowest member off the first sorted set that has one, or waits to.",
     .usage = "<key> [<key> ...] <timeout>"},
    {.name = "bzpopmax",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kBlocking | Flag::kFast,
     .acl = Acl::kSortedSet,
     .keys = {key_range(1, -2, Access::kRead | Access::kDelete)},
     .handler = bzpop<End::kMax>,
     .since = "5.0.0",
     .summary = "Takes the highest member off the first sorted set that has one, or waits to.",
     .usage = "<key> [<key> ...] <timeout>"},
    {.name = "zmpop",
     .arity = -4,
     .flags = Flag::kWrite,
     .acl = Acl::kSortedSet,
     .keys = {counted_keys(2, Access::kRead | Access::kDelete)},
     .handler = zmpop,
     .since = "7.0.0",
     .summary = "Takes members off one end of the first sorted set that has any.",
     .usage = "<numkeys> <key> [<key> ...] <MIN | MAX> [COUNT <count>]"},
    {.name = "bzmpop",
     .arity = -5,
     .flags = Flag::kWrite | Flag::kBlocking,
     .acl = Acl::kSortedSet,
     .keys = {counted_keys(3, Access::kRead | Access::kDelete)},
     .handler = bzmpop,
     .since = "7.0.0",
     .summary = "The same as ZMPOP, but waits while there are none.",
     .usage = "<timeout> <numkeys> <key> [<key> ...] <MIN | MAX> [COUNT <count>]"},
};

}  // namespace

std::span<const CommandSpec> zset_pop_commands() { return kCommands; }

}  // namespace spillway
