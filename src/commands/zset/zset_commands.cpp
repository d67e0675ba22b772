// Commands that add, remove and look up single members of a sorted set, or visit them in no order.

#include <absl/container/inlined_vector.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/option_parser.h"
#include "commands/sampling.h"
#include "commands/scan_options.h"
#include "commands/zset/element_replies.h"
#include "commands/zset/zset_limits.h"

namespace spillway {
namespace {

// A write of up to this many members reads all its pages before its first edit, so that it holds up
// nobody. A longer one would pay more for finding each twice.
constexpr std::size_t kMembersReadFirstMax = 16;

bool reads_pages_first(const Key& key, std::size_t members) {
  return members > 1 && members <= kMembersReadFirstMax && key.head().pages;
}

struct AddOptions {
  bool only_new = false;
  bool only_existing = false;
  bool only_greater = false;
  bool only_less = false;
  bool count_changed = false;
  bool increment = false;

  bool take(OptionParser& option) {
    return option.flag("nx", only_new) || option.flag("xx", only_existing) ||
           option.flag("gt", only_greater) || option.flag("lt", only_less) ||
           option.flag("ch", count_changed) || option.flag("incr", increment);
  }

  void check(std::size_t members) const {
    if (only_new && only_existing) {
      throw CommandError("ERR XX and NX options at the same time are not compatible");
    }
    if (int{only_new} + int{only_greater} + int{only_less} > 1) {
      throw CommandError("ERR GT, LT, and/or NX options at the same time are not compatible");
    }
    if (increment && members > 1) {
      throw CommandError("ERR INCR option supports a single increment-element pair");
    }
  }

  // Nothing if the member is to be left alone.
  std::optional<double> new_score(std::optional<double> old_score, double given) const {
    if (old_score ? only_new : only_existing) return std::nullopt;
    if (!old_score) return given;
    const double score = increment ? *old_score + given : given;
    if (std::isnan(score)) throw CommandError("ERR resulting score is not a number (NaN)");
    if ((only_greater && score <= *old_score) || (only_less && score >= *old_score)) {
      return std::nullopt;
    }
    return score;
  }
};

template <bool kIncrement>
void zadd(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  AddOptions options{.increment = kIncrement};
  std::size_t first = 2;
  for (OptionParser parser(args, first, Repeats::kAllowed); options.take(parser);) ++first;
  const std::size_t count = (args.size() - first) / 2;
  if (count == 0 || first + 2 * count != args.size()) throw CommandError(errors::kSyntax);
  options.check(count);
  absl::InlinedVector<double, 16> scores(count);
  for (std::size_t pair = 0; pair < count; ++pair) {
    scores[pair] = to_double(args.bytes(first + 2 * pair));
  }

  SortedSet::Limits limits = zset_limits(ctx.settings());
  // Redis goes by the length of the request, even if it repeats a member.
  if (count > limits.entries_max) limits.entries_max = 0;
  auto set = ctx.open<SortedSet>(1, Lookup::kWrite, limits);
  const auto find = [&](std::size_t pair) { return set.find(args.bytes(first + 2 * pair + 1)); };
  if (reads_pages_first(set.key(), count)) {
    for (std::size_t pair = 0; pair < count; ++pair) set.read_pages_for(find(pair), scores[pair]);
  }

  const std::size_t earlier_edits = ctx.unit().edits();
  std::size_t counted = 0;
  std::optional<double> score;
  for (std::size_t pair = 0; pair < count; ++pair) {
    const SortedSet::Place place = find(pair);
    score = options.new_score(place.score, scores[pair]);
    if (!score) continue;
    if (!place.score || (options.count_changed && place.score != score)) ++counted;
    set.put(place, *score);
  }
  if (options.increment && ctx.unit().edits() > earlier_edits) {
    ctx.notify(EventClass::kZset, "zincr", args.bytes(1));
  }
  options.increment ? reply_double_or_null(ctx.reply(), score) : ctx.reply().count(counted);
}

void zrem(CommandContext& ctx) {
  auto set = ctx.open<SortedSet>(1, Lookup::kWrite);
  const auto members = ctx.args().words().subspan(2);
  if (reads_pages_first(set.key(), members.size())) {
    for (const std::string_view member : members) set.read_pages_for(set.find(member), {});
  }
  std::size_t removed = 0;
  for (const std::string_view member : members) {
    if (set.remove(member)) ++removed;
  }
  ctx.reply().count(removed);
}

void zcard(CommandContext& ctx) { ctx.reply().count(ctx.open<SortedSet>(1, Lookup::kRead).size()); }

void zscore(CommandContext& ctx) {
  const auto set = ctx.open<SortedSet>(1, Lookup::kRead);
  reply_double_or_null(ctx.reply(), set.score(ctx.args().bytes(2)));
}

void zmscore(CommandContext& ctx) {
  const auto set = ctx.open<SortedSet>(1, Lookup::kRead);
  const auto members = ctx.args().words().subspan(2);
  ctx.reply().array(members.size());
  for (const std::string_view member : members)
    reply_double_or_null(ctx.reply(), set.score(member));
}

template <bool kDescending>
void zrank(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() > 4) throw CommandError(errors::wrong_arity(to_lower(args.bytes(0))));
  const bool with_score = args.size() == 4;
  if (with_score && !args.is(3, "withscore")) throw CommandError(errors::kSyntax);
  const auto set = ctx.open<SortedSet>(1, Lookup::kRead);
  const SortedSet::Place place = set.find(args.bytes(2));
  if (!place.score) return with_score ? ctx.reply().null_array() : ctx.reply().null();
  const std::uint64_t rank = set.rank(place);
  if (with_score) ctx.reply().array(2);
  ctx.reply().count(kDescending ? set.size() - 1 - rank : rank);
  if (with_score) reply_double(ctx.reply(), *place.score);
}

void zrandmember(CommandContext& ctx) {
  std::optional<SampleRequest> request;
  if (ctx.args().size() > 2) request = parse_sample_request(ctx.args(), 2, "withscores");
  const auto set = ctx.open<SortedSet>(1, Lookup::kRead);
  const std::uint64_t size = set.size();
  if (!request) {
    if (size == 0) return ctx.reply().null();
    return ctx.reply().bulk(set.at(ctx.unit().random().below(size)).element().member());
  }
  const Sample sample = request->of(size);
  ElementArray array(ctx.reply(), ElementArray::shape_for(ctx.reply(), request->with),
                     sample.count);
  // Redis gives a whole set from the top.
  visit_sample(ctx, size, sample, [&](std::uint64_t rank) {
    const auto place = set.at(size - 1 - rank);
    array.add(place.element());
    return place.element().member().size();
  });
}

void zscan(CommandContext& ctx) {
  const std::uint64_t start = to_cursor(ctx.args().bytes(2));
  const auto set = ctx.open<SortedSet>(1, Lookup::kRead);
  const ScanOptions options =
      set.exists() ? parse_scan_options(ctx.args(), 3, SortedSet::kType) : ScanOptions();
  // Here alone, how Redis prints a score depends on the encoding.
  const bool compact = set.encoding() == Encoding::kListpack;
  reply_scan(ctx, start, options.count,
             [&](std::uint64_t cursor, std::uint64_t count, AddElement add) {
               return set.scan(cursor, count, [&](std::string_view member, double score) {
                 if (!options.matches(member)) return;
                 add(member);
                 add(compact ? DoubleText(score) : DoubleText::with_17_digits(score));
               });
             });
}

constexpr CommandSpec kCommands[] = {
    {.name = "zadd",
     .arity = -4,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kUpdate)},
     .members = {3},
     .handler = zadd</*kIncrement=*/false>,
     .since = "1.2.0",
     .summary = "Gives members of a sorted set their scores, adding those that are new.",
     .usage = "<key> [NX | XX] [GT | LT] [CH] [INCR] <score> <member> [<score> <member> ...]"},
    {.name = "zincrby",
     .arity = 4,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .members = {3},
     .handler = zadd</*kIncrement=*/true>,
     .since = "1.2.0",
     .summary = "Adds to a member's score, which starts at 0.",
     .usage = "<key> <increment> <member>"},
    {.name = "zrem",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kDelete)},
     .members = {2},
     .handler = zrem,
     .since = "1.2.0",
     .summary = "Takes the named members out of a sorted set.",
     .usage = "<key> <member> [<member> ...]"},
    {.name = "zcard",
     .arity = 2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kMetadata)},
     .handler = zcard,
     .since = "1.2.0",
     .summary = "Counts a sorted set's members.",
     .usage = "<key>"},
    {.name = "zscore",
     .arity = 3,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead)},
     .members = {2},
     .handler = zscore,
     .since = "1.2.0",
     .summary = "Gives one member's score.",
     .usage = "<key> <member>"},
    {.name = "zmscore",
     .arity = -3,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead)},
     .members = {2, 3},
     .handler = zmscore,
     .since = "6.2.0",
     .summary = "Gives the score of each named member.",
     .usage = "<key> <member> [<member> ...]"},
    {.name = "zrank",
     .arity = -3,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead)},
     .members = {2},
     .handler = zrank</*kDescending=*/false>,
     .since = "2.0.0",
     .summary = "Counts the members that sort below a member.",
     .usage = "<key> <member> [WITHSCORE]"},
    {.name = "zrevrank",
     .arity = -3,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead)},
     .members = {2},
     .handler = zrank</*kDescending=*/true>,
     .since = "2.0.0",
     .summary = "Counts the members that sort above a member.",
     .usage = "<key> <member> [WITHSCORE]"},
    {.name = "zrandmember",
     .arity = -2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead)},
     .tips = tips::kVaries,
     .handler = zrandmember,
     .since = "6.2.0",
     .summary = "Picks members of a sorted set at random.",
     .usage = "<key> [<count> [WITHSCORES]]"},
    {.name = "zscan",
     .arity = -3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kRead)},
     .tips = tips::kVaries,
     .handler = zscan,
     .since = "2.8.0",
     .summary = "Lists a sorted set's members and scores, a few at a time.",
     .usage = "<key> <cursor> [MATCH <pattern>] [COUNT <count>]"},
};

}  // namespace

std::span<const CommandSpec> zset_commands() { return kCommands; }

}  // namespace spillway
