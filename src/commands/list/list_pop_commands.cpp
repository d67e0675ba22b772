// Commands that take elements from the ends of lists, and that wait for them.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "commands/blocking.h"
#include "commands/families.h"
#include "commands/key_effects.h"
#include "commands/list/open_list.h"

namespace spillway {
namespace {

using End = List::End;
using Deadline = std::optional<UnixMillis>;

constexpr Access kTake = Access::kRead | Access::kDelete;

std::string_view pop_command(End end) { return end == End::kLeft ? "LPOP" : "RPOP"; }

void announce_pop(CommandContext& ctx, End end, std::string_view name) {
  announce_edit(ctx, EventClass::kList, end == End::kLeft ? "lpop" : "rpop", name);
}

End parse_end(const Arguments& args, std::size_t index) {
  if (args.is(index, "left")) return End::kLeft;
  if (args.is(index, "right")) return End::kRight;
  throw CommandError(errors::kSyntax);
}

Wait wait_for_lists(std::size_t first_key, std::size_t key_count, Deadline deadline) {
  return {
      .first_key = first_key, .key_count = key_count, .type = List::kType, .deadline = deadline};
}

void pop_into_reply(CommandContext& ctx, List& list, End end, std::uint64_t count) {
  list.pop(end, count, [&](std::string_view element) { ctx.reply().bulk(element); });
}

// Tells how many it took.
std::uint64_t pop_as_array(CommandContext& ctx, List& list, End end, std::uint64_t count_max) {
  const std::uint64_t count = std::min(count_max, list.size());
  ctx.reply().array(count);
  if (count > 0) pop_into_reply(ctx, list, end, count);
  return count;
}

template <End kEnd>
void pop(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() > 3) throw CommandError(errors::wrong_arity(to_lower(pop_command(kEnd))));
  if (args.size() == 2) {
    auto list = open_list(ctx, 1, Lookup::kWrite);
    return list.exists() ? pop_into_reply(ctx, list, kEnd, 1) : ctx.reply().null();
  }
  const std::uint64_t count = pop_count(args);
  auto list = open_list(ctx, 1, Lookup::kWrite);
  if (!list.exists()) return ctx.reply().null_array();
  pop_as_array(ctx, list, kEnd, count);
}

// Replies with a pair: the name of the first of these keys that exists, and what
// `take(list, name)` replies. False if none does.
template <typename Take>
bool take_from_first(CommandContext& ctx, std::size_t first_key, std::size_t key_count, Take take) {
  const auto serve = [&](std::string_view name, List& list) {
    ctx.reply().array(2);
    ctx.reply().bulk(name);
    take(list, name);
  };
  return serve_first<List>(ctx, first_key, key_count, serve, listpack_limit(ctx));
}

template <End kEnd>
void blocking_pop(CommandContext& ctx) {
  const Deadline deadline = deadline_after_seconds(ctx, ctx.args().words().back());
  const std::size_t key_count = ctx.args().size() - 2;
  const bool served = take_from_first(ctx, 1, key_count, [&](List& list, std::string_view name) {
    pop_into_reply(ctx, list, kEnd, 1);
    ctx.log_as({pop_command(kEnd), name});
    announce_pop(ctx, kEnd, name);
  });
  if (!served) block_or_time_out(ctx, wait_for_lists(1, key_count, deadline));
}

bool multi_pop(CommandContext& ctx, const MultiPop& request) {
  const End end = request.from_back ? End::kRight : End::kLeft;
  return take_from_first(ctx, request.first_key, request.key_count,
                         [&](List& list, std::string_view name) {
                           const std::uint64_t count = pop_as_array(ctx, list, end, request.count);
                           ctx.log_as({pop_command(end), name, to_decimal(count)});
                           announce_pop(ctx, end, name);
                         });
}

void lmpop(CommandContext& ctx) {
  if (!multi_pop(ctx, parse_multi_pop(ctx.args(), 1, "left", "right"))) ctx.reply().null_array();
}

void blmpop(CommandContext& ctx) {
  const MultiPop request = parse_multi_pop(ctx.args(), 2, "left", "right");
  const Deadline deadline = deadline_after_seconds(ctx, ctx.args().bytes(1));
  if (multi_pop(ctx, request)) return;
  block_or_time_out(ctx, wait_for_lists(request.first_key, request.key_count, deadline));
}

// From the first key to the second, and replies with it. False if the first is missing.
bool move_element(CommandContext& ctx, End from, End to) {
  auto source = open_list(ctx, 1, Lookup::kWrite);
  if (!source.exists()) return false;
  if (ctx.args().bytes(1) == ctx.args().bytes(2)) {
    source.rotate(from, to, [&](std::string_view element) { ctx.reply().bulk(element); });
  } else {
    auto target = open_list(ctx, 2, Lookup::kWrite);
    source.pop(from, 1, [&](std::string_view element) {
      target.push(to, element);
      ctx.reply().bulk(element);
    });
  }
  ctx.notify(EventClass::kList, to == End::kLeft ? "lpush" : "rpush", ctx.args().bytes(2));
  announce_pop(ctx, from, ctx.args().bytes(1));
  return true;
}

void lmove(CommandContext& ctx) {
  if (!move_element(ctx, parse_end(ctx.args(), 3), parse_end(ctx.args(), 4))) ctx.reply().null();
}

void rpoplpush(CommandContext& ctx) {
  if (!move_element(ctx, End::kRight, End::kLeft)) ctx.reply().null();
}

// The timeout is the last argument. `logged` is the same request in the form that does not block.
void blocking_move(CommandContext& ctx, End from, End to,
                   std::initializer_list<std::string_view> logged) {
  const Deadline deadline = deadline_after_seconds(ctx, ctx.args().words().back());
  if (move_element(ctx, from, to)) return ctx.log_as(logged);
  ctx.may_block() ? ctx.block(wait_for_lists(1, 1, deadline)) : ctx.reply().null();
}

void blmove(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  blocking_move(ctx, parse_end(args, 3), parse_end(args, 4),
                {"LMOVE", args.bytes(1), args.bytes(2), args.bytes(3), args.bytes(4)});
}

void brpoplpush(CommandContext& ctx) {
  blocking_move(ctx, End::kRight, End::kLeft,
                {"RPOPLPUSH", ctx.args().bytes(1), ctx.args().bytes(2)});
}

constexpr CommandSpec kCommands[] = {
    {.name = "lpop",
     .arity = -2,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kList,
     .keys = {key_at(1, kTake)},
     .handler = pop<End::kLeft>,
     .since = "1.0.0",
     .summary = "Takes elements from the start of a list.",
     .usage = "<key> [<count>]"},
    {.name = "rpop",
     .arity = -2,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kList,
     .keys = {key_at(1, kTake)},
     .handler = pop<End::kRight>,
     .since = "1.0.0",
     .summary = "Takes elements from the end of a list.",
     .usage = "<key> [<count>]"},
    {.name = "blpop",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kBlocking,
     .acl = Acl::kList,
     .keys = {key_range(1, -2, kTake)},
     .handler = blocking_pop<End::kLeft>,
     .since = "2.0.0",
     .summary = "Takes the first element of one of several lists, or waits for one.",
     .usage = "<key> [<key> ...] <timeout>"},
    {.name = "brpop",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kBlocking,
     .acl = Acl::kList,
     .keys = {key_range(1, -2, kTake)},
     .handler = blocking_pop<End::kRight>,
     .since = "2.0.0",
     .summary = "Takes the last element of one of several lists, or waits for one.",
     .usage = "<key> [<key> ...] <timeout>"},
    {.name = "lmpop",
     .arity = -4,
     .flags = Flag::kWrite,
     .acl = Acl::kList,
     .keys = {counted_keys(2, kTake)},
     .handler = lmpop,
     .since = "7.0.0",
     .summary = "Takes elements from the first of several lists that has any.",
     .usage = "<numkeys> <key> [<key> ...] <LEFT | RIGHT> [COUNT <count>]"},
    {.name = "blmpop",
     .arity = -5,
     .flags = Flag::kWrite | Flag::kBlocking,
     .acl = Acl::kList,
     .keys = {counted_keys(3, kTake)},
     .handler = blmpop,
     .since = "7.0.0",
     .summary = "The same as LMPOP, but it waits for an element.",
     .usage = "<timeout> <numkeys> <key> [<key> ...] <LEFT | RIGHT> [COUNT <count>]"},
    {.name = "lmove",
     .arity = 5,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kList,
     .keys = {key_at(1, kTake), key_at(2, Access::kInsert)},
     .handler = lmove,
     .since = "6.2.0",
     .summary = "Moves an element from an end of one list to an end of another.",
     .usage = "<source> <destination> <LEFT | RIGHT> <LEFT | RIGHT>"},
    {.name = "blmove",
     .arity = 6,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kBlocking,
     .acl = Acl::kList,
     .keys = {key_at(1, kTake), key_at(2, Access::kInsert)},
     .handler = blmove,
     .since = "6.2.0",
     .summary = "The same as LMOVE, but it waits for an element.",
     .usage = "<source> <destination> <LEFT | RIGHT> <LEFT | RIGHT> <timeout>"},
    {.name = "rpoplpush",
     .arity = 3,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kList,
     .keys = {key_at(1, kTake), key_at(2, Access::kInsert)},
     .handler = rpoplpush,
     .since = "1.2.0",
     .summary = "Moves the last element of one list to the start of another.",
     .usage = "<source> <destination>"},
    {.name = "brpoplpush",
     .arity = 4,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kBlocking,
     .acl = Acl::kList,
     .keys = {key_at(1, kTake), key_at(2, Access::kInsert)},
     .handler = brpoplpush,
     .since = "2.2.0",
     .summary = "The same as RPOPLPUSH, but it waits for an element.",
     .usage = "<source> <destination> <timeout>"},
};

}  // namespace

std::span<const CommandSpec> list_pop_commands() { return kCommands; }

}  // namespace spillway
