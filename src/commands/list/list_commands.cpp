// Commands that add to a list, and that read or change it by index or by element.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>

#include "commands/families.h"
#include "commands/limits.h"
#include "commands/list/open_list.h"
#include "commands/option_parser.h"
#include "commands/rank_range.h"

namespace spillway {
namespace {

using End = List::End;

// A number whose sign chooses the end to start from.
constexpr IntegerRange kNegatable = {.min = -std::numeric_limits<std::int64_t>::max()};

End end_by_sign(std::int64_t number) { return number < 0 ? End::kRight : End::kLeft; }

std::uint64_t zero_as_unlimited(std::int64_t number) {
  return number == 0 ? std::numeric_limits<std::uint64_t>::max()
                     : static_cast<std::uint64_t>(std::abs(number));
}

std::optional<std::uint64_t> rank_at_index(const List& list, std::int64_t index) {
  const auto size = static_cast<std::int64_t>(list.size());
  if (index < -size || index >= size) return std::nullopt;
  return static_cast<std::uint64_t>(index < 0 ? index + size : index);
}

template <End kEnd>
void push(CommandContext& ctx) {
  auto list = open_list(ctx, 1, Lookup::kWrite);
  list.push(kEnd, ctx.args().words().subspan(2));
  ctx.reply().count(list.size());
}

template <End kEnd>
void push_if_exists(CommandContext& ctx) {
  auto list = open_list(ctx, 1, Lookup::kWrite);
  if (list.exists()) list.push(kEnd, ctx.args().words().subspan(2));
  ctx.reply().count(list.size());
}

void linsert(CommandContext& ctx) {
  const bool after = ctx.args().is(2, "after");
  if (!after && !ctx.args().is(2, "before")) throw CommandError(errors::kSyntax);
  auto list = open_list(ctx, 1, Lookup::kWrite);
  if (!list.exists()) return ctx.reply().integer(0);

  const std::string_view pivot = ctx.args().bytes(3);
  std::uint64_t rank = 0;
  list.walk(End::kLeft, 0, list.size(), [&](std::string_view element) {
    if (element == pivot) return false;
    ++rank;
    return true;
  });
  if (rank == list.size()) return ctx.reply().integer(-1);
  list.insert(after ? rank + 1 : rank, ctx.args().bytes(4));
  ctx.reply().count(list.size());
}

void lset(CommandContext& ctx) {
  auto list = open_list(ctx, 1, Lookup::kWrite);
  if (!list.exists()) throw CommandError(errors::kNoSuchKey);
  const std::optional<std::uint64_t> rank = rank_at_index(list, ctx.args().integer(2));
  if (!rank) throw CommandError("ERR index out of range");
  list.set(*rank, ctx.args().bytes(3));
  ctx.reply().ok();
}

void lrem(CommandContext& ctx) {
  const std::int64_t count = ctx.args().integer(2, kNegatable);
  auto list = open_list(ctx, 1, Lookup::kWrite);
  ctx.reply().count(list.remove(ctx.args().bytes(3), end_by_sign(count), zero_as_unlimited(count)));
}

void ltrim(CommandContext& ctx) {
  const std::int64_t start = ctx.args().integer(2);
  const std::int64_t stop = ctx.args().integer(3);
  auto list = open_list(ctx, 1, Lookup::kWrite);
  const RankRange kept = to_rank_range(start, stop, list.size());
  // As in Redis, it breaks a WATCH even if nothing goes.
  if (list.exists() && kept.count == list.size()) list.key().edit();
  list.trim(kept.first, kept.count);
  ctx.reply().ok();
}

void llen(CommandContext& ctx) { ctx.reply().count(open_list(ctx, 1, Lookup::kRead).size()); }

void lindex(CommandContext& ctx) {
  const auto list = open_list(ctx, 1, Lookup::kRead);
  if (!list.exists()) return ctx.reply().null();
  const std::optional<std::uint64_t> rank = rank_at_index(list, ctx.args().integer(2));
  rank ? ctx.reply().bulk(list.at(*rank).value()) : ctx.reply().null();
}

void lrange(CommandContext& ctx) {
  const std::int64_t start = ctx.args().integer(2);
  const std::int64_t stop = ctx.args().integer(3);
  const auto list = open_list(ctx, 1, Lookup::kRead);
  const RankRange range = to_rank_range(start, stop, list.size());
  resp::ReplyWriter& reply = ctx.reply();
  reply.array(range.count);
  list.walk(End::kLeft, range.first, range.count, [&](std::string_view element) {
    reply.bulk(element);
    return true;
  });
}

struct PositionOptions {
  std::optional<std::int64_t> rank;
  std::optional<std::int64_t> count;
  std::optional<std::int64_t> length_max;
};

PositionOptions parse_position_options(const Arguments& args) {
  PositionOptions options;
  parse_options(args, 3, [&](OptionParser& option) {
    if (!option.integer("rank", options.rank, kNegatable)) {
      return option.integer("count", options.count, {.min = 0}, "ERR COUNT can't be negative") ||
             option.integer("maxlen", options.length_max, {.min = 0},
                            "ERR MAXLEN can't be negative");
    }
    if (options.rank == 0) {
      throw CommandError(
          "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... or "
          "use negative to start from the end of the list");
    }
    return true;
  });
  return options;
}

void lpos(CommandContext& ctx) {
  const PositionOptions options = parse_position_options(ctx.args());
  const auto list = open_list(ctx, 1, Lookup::kRead);
  const std::string_view wanted = ctx.args().bytes(2);
  const End end = end_by_sign(options.rank.value_or(1));
  const std::int64_t first_match = std::abs(options.rank.value_or(1));
  const std::uint64_t found_max = zero_as_unlimited(options.count.value_or(1));
  const std::uint64_t reach =
      std::min(list.size(), zero_as_unlimited(options.length_max.value_or(0)));

  if (options.count) ctx.reply().begin_array();
  std::uint64_t distance = 0;
  std::int64_t matches = 0;
  std::uint64_t found = 0;
  list.walk(end, 0, reach, [&](std::string_view element) {
    if (element == wanted && ++matches >= first_match) {
      ctx.reply().count(list.rank_from(end, distance));
      limit_reply_memory(ctx.reply());
      ++found;
    }
    ++distance;
    return found < found_max;
  });
  if (options.count) return ctx.reply().end_array(found);
  if (found == 0) ctx.reply().null();
}

constexpr CommandSpec kCommands[] = {
    {.name = "lpush",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kList,
     .keys = {key_at(1, Access::kInsert)},
     .handler = push<End::kLeft>,
     .since = "1.0.0",
     .summary = "Adds elements to the start of a list, one after another.",
     .usage = "<key> <element> [<element> ...]"},
    {.name = "rpush",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kList,
     .keys = {key_at(1, Access::kInsert)},
     .handler = push<End::kRight>,
     .since = "1.0.0",
     .summary = "Adds elements to the end of a list.",
     .usage = "<key> <element> [<element> ...]"},
    {.name = "lpushx",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kList,
     .keys = {key_at(1, Access::kInsert)},
     .event = "lpush",
     .handler = push_if_exists<End::kLeft>,
     .since = "2.2.0",
     .summary = "The same as LPUSH, but it creates no list.",
     .usage = "<key> <element> [<element> ...]"},
    {.name = "rpushx",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kList,
     .keys = {key_at(1, Access::kInsert)},
     .event = "rpush",
     .handler = push_if_exists<End::kRight>,
     .since = "2.2.0",
     .summary = "The same as RPUSH, but it creates no list.",
     .usage = "<key> <element> [<element> ...]"},
    {.name = "linsert",
     .arity = 5,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kList,
     .keys = {key_at(1, Access::kInsert)},
     .handler = linsert,
     .since = "2.2.0",
     .summary = "Adds an element to a list, beside the first copy of another.",
     .usage = "<key> <BEFORE | AFTER> <pivot> <element>"},
    {.name = "lset",
     .arity = 4,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kList,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = lset,
     .since = "1.0.0",
     .summary = "Replaces the element at an index of a list.",
     .usage = "<key> <index> <element>"},
    {.name = "lrem",
     .arity = 4,
     .flags = Flag::kWrite,
     .acl = Acl::kList,
     .keys = {key_at(1, Access::kDelete)},
     .handler = lrem,
     .since = "1.0.0",
     .summary = "Removes some or all copies of an element from a list.",
     .usage = "<key> <count> <element>"},
    {.name = "ltrim",
     .arity = 4,
     .flags = Flag::kWrite,
     .acl = Acl::kList,
     .keys = {key_at(1, Access::kDelete)},
     .handler = ltrim,
     .since = "1.0.0",
     .summary = "Cuts a list down to a range of indexes.",
     .usage = "<key> <start> <stop>"},
    {.name = "llen",
     .arity = 2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kList,
     .keys = {key_at(1, Access::kMetadata)},
     .handler = llen,
     .since = "1.0.0",
     .summary = "Counts the elements of a list.",
     .usage = "<key>"},
    {.name = "lindex",
     .arity = 3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kList,
     .keys = {key_at(1, Access::kRead)},
     .handler = lindex,
     .since = "1.0.0",
     .summary = "Reads the element at an index of a list.",
     .usage = "<key> <index>"},
    {.name = "lrange",
     .arity = 4,
     .flags = Flag::kReadOnly,
     .acl = Acl::kList,
     .keys = {key_at(1, Access::kRead)},
     .handler = lrange,
     .since = "1.0.0",
     .summary = "Reads the elements in a range of indexes of a list.",
     .usage = "<key> <start> <stop>"},
    {.name = "lpos",
     .arity = -3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kList,
     .keys = {key_at(1, Access::kRead)},
     .handler = lpos,
     .since = "6.0.6",
     .summary = "Finds the indexes at which a list holds an element.",
     .usage = "<key> <element> [RANK <rank>] [COUNT <num-matches>] [MAXLEN <len>]"},
};

}  // namespace

std::span<const CommandSpec> list_commands() { return kCommands; }

}  // namespace spillway
