// Commands that add places to a sorted set, and read them by name.

#include <absl/container/inlined_vector.h>

#include "commands/command_context.h"
#include "commands/command_table.h"
#include "commands/dispatcher.h"
#include "commands/families.h"
#include "commands/geo/area.h"
#include "commands/geo/geo_text.h"
#include "values/zset/sorted_set.h"

namespace spillway {
namespace {

// Returns the index of the first longitude.
std::size_t check_geoadd_options(const Arguments& args) {
  bool only_new = false;
  bool only_existing = false;
  std::size_t index = 2;
  for (; index < args.size(); ++index) {
    if (args.is(index, "nx")) {
      only_new = true;
    } else if (args.is(index, "xx")) {
      only_existing = true;
    } else if (!args.is(index, "ch")) {
      break;
    }
  }
  if ((args.size() - index) % 3 != 0 || (only_new && only_existing)) {
    throw CommandError(errors::kSyntax);
  }
  return index;
}

// It runs, and is logged, as a ZADD with the same options.
void geoadd(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  const std::size_t first = check_geoadd_options(args);
  absl::InlinedVector<std::string_view, 16> words(args.words().data(), args.words().data() + first);
  words.front() = "ZADD";
  absl::InlinedVector<Decimal, 4> scores;
  // The words view the scores, which therefore must not move.
  scores.reserve((args.size() - first) / 3);
  for (std::size_t index = first; index < args.size(); index += 3) {
    const geo::Point point = geo::to_point(args.bytes(index), args.bytes(index + 1));
    words.push_back(scores.emplace_back(geo::score_of(point)));
    words.push_back(args.bytes(index + 2));
  }
  static const CommandSpec& zadd = *command_named("zadd")->spec;
  CommandContext inner = ctx.nested(Arguments(words), ctx.reply(), ctx.origin());
  if (const std::optional<std::string> error = run_handler(zadd, inner, ctx.reply().sink().end())) {
    throw CommandError(*error);
  }
  ctx.log_nothing();
  ctx.notify_nothing();
}

std::optional<geo::Point> locate(const SortedSet& places, std::string_view member) {
  const std::optional<double> score = places.score(member);
  return score ? std::optional(geo::point_of(*score)) : std::nullopt;
}

// Replies with an array, of which `reply_one` writes each element.
template <typename ReplyOne>
void describe_members(CommandContext& ctx, ReplyOne reply_one) {
  const auto places = ctx.open<SortedSet>(1, Lookup::kRead);
  ctx.reply().array(ctx.args().size() - 2);
  for (const std::string_view member : ctx.args().words().subspan(2)) {
    reply_one(locate(places, member));
  }
}

void geopos(CommandContext& ctx) {
  describe_members(ctx, [&](std::optional<geo::Point> point) {
    point ? geo::reply_point(ctx.reply(), *point) : ctx.reply().null_array();
  });
}

void geohash(CommandContext& ctx) {
  describe_members(ctx, [&](std::optional<geo::Point> point) {
    if (!point) return ctx.reply().null();
    const auto text = geo::geohash_text(*point);
    ctx.reply().bulk({text.data(), text.size()});
  });
}

void geodist(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() > 5) throw CommandError(errors::kSyntax);
  const double meters_per_unit = args.size() == 5 ? geo::to_meters_per_unit(args.bytes(4)) : 1;
  const auto places = ctx.open<SortedSet>(1, Lookup::kRead);
  const std::optional<geo::Point> from = locate(places, args.bytes(2));
  const std::optional<geo::Point> to = locate(places, args.bytes(3));
  if (!from || !to) return ctx.reply().null();
  geo::reply_distance(ctx.reply(), geo::distance_meters(*from, *to) / meters_per_unit);
}

constexpr CommandSpec kCommands[] = {
    {.name = "geoadd",
     .arity = -5,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kGeo,
     .keys = {key_at(1, Access::kUpdate)},
     .members = {4},
     .handler = geoadd,
     .since = "3.2.0",
     .summary = "Puts members in a sorted set, with scores that stand for their coordinates.",
     .usage = "<key> [NX | XX] [CH] <longitude> <latitude> <member> [<longitude> <latitude> "
              "<member> ...]"},
    {.name = "geopos",
     .arity = -2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kGeo,
     .keys = {key_at(1, Access::kRead)},
     .members = {2, 3},
     .handler = geopos,
     .since = "3.2.0",
     .summary = "Tells the longitude and latitude of each member.",
     .usage = "<key> [<member> ...]"},
    {.name = "geohash",
     .arity = -2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kGeo,
     .keys = {key_at(1, Access::kRead)},
     .handler = geohash,
     .since = "3.2.0",
     .summary = "Tells where each member is, as a standard geohash.",
     .usage = "<key> [<member> ...]"},
    {.name = "geodist",
     .arity = -4,
     .flags = Flag::kReadOnly,
     .acl = Acl::kGeo,
     .keys = {key_at(1, Access::kRead)},
     .members = {2, 3},
     .handler = geodist,
     .since = "3.2.0",
     .summary = "Tells how far apart two members are.",
     .usage = "<key> <member1> <member2> [M | KM | FT | MI]"},
};

}  // namespace

std::span<const CommandSpec> geo_commands() { return kCommands; }

}  // namespace spillway
