// Commands that read, count, copy and remove a range of a sorted set.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/key_effects.h"
#include "commands/option_parser.h"
#include "commands/zset/element_range.h"
#include "commands/zset/element_replies.h"
#include "commands/zset/rank_removal.h"
#include "commands/zset/sorted_set_builder.h"
#include "commands/zset/zset_limits.h"

namespace spillway {
namespace {

// What a command's name has not decided, its options may.
struct RangeOptions {
  std::optional<RangeBy> by;
  std::optional<bool> descending;
  bool with_scores = false;
  std::int64_t offset = 0;
  std::int64_t count = -1;

  bool take(OptionParser& option) {
    if (option.keyword("limit", 2)) {
      offset = to_integer(option.take());
      count = to_integer(option.take());
    } else if (!descending.has_value() && option.keyword("rev")) {
      descending = true;
    } else if (!by && option.keyword("byscore")) {
      by = RangeBy::kScore;
    } else if (!by && option.keyword("bylex")) {
      by = RangeBy::kLex;
    } else {
      return false;
    }
    return true;
  }
};

// "start stop [option ...]"
class RangeRequest {
 public:
  RangeRequest(const Arguments& args, std::size_t first, const RangeOptions& decided, bool stores)
      : options_(parse(args, first + 2, decided, stores)),
        range_(by(), args.bytes(first), args.bytes(first + 1), descending()) {}

  RangeBy by() const { return options_.by.value_or(RangeBy::kRank); }
  bool descending() const { return options_.descending.value_or(false); }
  bool with_scores() const { return options_.with_scores; }

  RankRange ranks_in(const SortedSet& set) const {
    const RankRange ranks = range_.ranks_in(set);
    if (by() == RangeBy::kRank) return ranks;
    return limit_ranks(ranks, options_.offset, options_.count, descending());
  }

 private:
  static RangeOptions parse(const Arguments& args, std::size_t first, RangeOptions options,
                            bool stores) {
    parse_options(args, first, [&](OptionParser& option) {
      return (!stores && option.flag("withscores", options.with_scores)) || options.take(option);
    });
    if (options.count != -1 && options.by.value_or(RangeBy::kRank) == RangeBy::kRank) {
      throw CommandError(
          "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
    }
    if (options.with_scores && options.by == RangeBy::kLex) {
      throw CommandError("ERR syntax error, WITHSCORES not supported in combination with BYLEX");
    }
    return options;
  }

  RangeOptions options_;
  ElementRange range_;
};

void reply_range(CommandContext& ctx, const RangeOptions& decided) {
  const RangeRequest request(ctx.args(), 2, decided, /*stores=*/false);
  const auto set = ctx.open<SortedSet>(1, Lookup::kRead);
  const auto [first, count] = request.ranks_in(set);
  ElementArray array(ctx.reply(), ElementArray::shape_for(ctx.reply(), request.with_scores()),
                     count);
  set.visit_ranks(first, count, request.descending(),
                  [&](SortedSet::Element element) { array.add(element); });
}

void zrange(CommandContext& ctx) { reply_range(ctx, {}); }

template <RangeBy kBy>
void range_upwards(CommandContext& ctx) {
  reply_range(ctx, {.by = kBy, .descending = false});
}

template <RangeBy kBy>
void range_downwards(CommandContext& ctx) {
  reply_range(ctx, {.by = kBy, .descending = true});
}

// Where scores differ, a range by member depends on the encoding, so it is logged as its ranks.
void zrangestore(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  const RangeRequest request(args, 3, {}, /*stores=*/true);
  const auto source = ctx.open<SortedSet>(2, Lookup::kRead);
  const auto [first, count] = request.ranks_in(source);
  SortedSetBuilder result(ctx.unit(), zset_limits(ctx.settings()));
  source.visit_ranks(first, count, /*descending=*/false, [&](SortedSet::Element element) {
    result.add(element.member(), element.score());
  });
  const Key target = ctx.key(1, Lookup::kWrite);
  const bool replaces = target.exists();
  store_in_key(ctx, result, target);
  if (count == 0 && replaces) ctx.log_as({"DEL", args.bytes(1)});
  if (count > 0 && request.by() == RangeBy::kLex) {
    ctx.log_as({"ZRANGESTORE", args.bytes(1), args.bytes(2), to_decimal(first),
                to_decimal(first + count - 1)});
  }
  ctx.reply().count(count);
}

template <RangeBy kBy>
void count_range(CommandContext& ctx) {
  const ElementRange range(kBy, ctx.args().bytes(2), ctx.args().bytes(3));
  ctx.reply().count(range.ranks_in(ctx.open<SortedSet>(1, Lookup::kRead)).count);
}

// A range by member is logged as ZRANGESTORE's is.
template <RangeBy kBy>
void remove_range(CommandContext& ctx) {
  const ElementRange range(kBy, ctx.args().bytes(2), ctx.args().bytes(3));
  auto set = ctx.open<SortedSet>(1, Lookup::kWrite);
  const RankRange ranks = range.ranks_in(set);
  remove_ranks(ctx.unit(), set, ranks);
  if (kBy == RangeBy::kLex && ranks.count > 0) {
    ctx.log_as({"ZREMRANGEBYRANK", ctx.args().bytes(1), to_decimal(ranks.first),
                to_decimal(ranks.first + ranks.count - 1)});
  }
  ctx.reply().count(ranks.count);
}

constexpr CommandSpec kCommands[] = {
    {.name = "zrange",
     .arity = -4,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead)},
     .handler = zrange,
     .since = "1.2.0",
     .summary = "Lists a range of a sorted set by rank, score or member, in either direction.",
     .usage = "<key> <start> <stop> [BYSCORE | BYLEX] [REV] [LIMIT <offset> <count>] [WITHSCORES]"},
    {.name = "zrevrange",
     .arity = -4,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead)},
     .handler = range_downwards<RangeBy::kRank>,
     .since = "1.2.0",
     .summary = "The same as ZRANGE with REV.",
     .usage = "<key> <start> <stop> [WITHSCORES]"},
    {.name = "zrangebyscore",
     .arity = -4,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead)},
     .handler = range_upwards<RangeBy::kScore>,
     .since = "1.0.5",
     .summary = "The same as ZRANGE with BYSCORE.",
     .usage = "<key> <min> <max> [WITHSCORES] [LIMIT <offset> <count>]"},
    {.name = "zrevrangebyscore",
     .arity = -4,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead)},
     .handler = range_downwards<RangeBy::kScore>,
     .since = "2.2.0",
     .summary = "The same as ZRANGE with BYSCORE and REV.",
     .usage = "<key> <max> <min> [WITHSCORES] [LIMIT <offset> <count>]"},
    {.name = "zrangebylex",
     .arity = -4,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead)},
     .handler = range_upwards<RangeBy::kLex>,
     .since = "2.8.9",
     .summary = "The same as ZRANGE with BYLEX.",
     .usage = "<key> <min> <max> [LIMIT <offset> <count>]"},
    {.name = "zrevrangebylex",
     .arity = -4,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead)},
     .handler = range_downwards<RangeBy::kLex>,
     .since = "2.8.9",
     .summary = "The same as ZRANGE with BYLEX and REV.",
     .usage = "<key> <max> <min> [LIMIT <offset> <count>]"},
    {.name = "zrangestore",
     .arity = -5,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kBlind | Access::kUpdate), key_at(2, Access::kRead)},
     .handler = zrangestore,
     .since = "6.2.0",
     .summary = "Makes a sorted set of what ZRANGE would list.",
     .usage = "<dst> <src> <min> <max> [BYSCORE | BYLEX] [REV] [LIMIT <offset> <count>]"},
    {.name = "zcount",
     .arity = 4,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead)},
     .handler = count_range<RangeBy::kScore>,
     .since = "2.0.0",
     .summary = "Counts the members between two scores.",
     .usage = "<key> <min> <max>"},
    {.name = "zlexcount",
     .arity = 4,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead)},
     .handler = count_range<RangeBy::kLex>,
     .since = "2.8.9",
     .summary = "Counts the members between two strings, where all scores are equal.",
     .usage = "<key> <min> <max>"},
    {.name = "zremrangebyrank",
     .arity = 4,
     .flags = Flag::kWrite,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kDelete)},
     .handler = remove_range<RangeBy::kRank>,
     .since = "2.0.0",
     .summary = "Takes out the members between two ranks.",
     .usage = "<key> <start> <stop>"},
    {.name = "zremrangebyscore",
     .arity = 4,
     .flags = Flag::kWrite,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kDelete)},
     .handler = remove_range<RangeBy::kScore>,
     .since = "1.2.0",
     .summary = "Takes out the members between two scores.",
     .usage = "<key> <min> <max>"},
    {.name = "zremrangebylex",
     .arity = 4,
     .flags = Flag::kWrite,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kDelete)},
     .handler = remove_range<RangeBy::kLex>,
     .since = "2.8.9",
     .summary = "Takes out the members between two strings, where all scores are equal.",
     .usage = "<key> <min> <max>"},
};

}  // namespace

std::span<const CommandSpec> zset_range_commands() { return kCommands; }

}  // namespace spillway
