// Commands that find the members of a sorted set within a circle or a box.

#include <string>
#include <vector>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/geo/geo_text.h"
#include "commands/geo/search_request.h"
#include "commands/key_effects.h"
#include "commands/zset/doubles.h"
#include "commands/zset/sorted_set_builder.h"
#include "commands/zset/zset_limits.h"

namespace spillway {
namespace {

using Form = geo::SearchSyntax::Form;

double distance_of(const geo::Match& match, const geo::SearchRequest& request) {
  return match.distance_meters / request.search.shape.meters_per_unit;
}

void reply_matches(CommandContext& ctx, const SortedSet& places,
                   const geo::SearchRequest& request) {
  resp::ReplyWriter& reply = ctx.reply();
  std::size_t count = 0;
  reply.begin_array();
  geo::visit_matches(ctx.unit(), places, request.search, [&](const geo::Match& match) {
    if (request.details() > 0) reply.array(1 + request.details());
    reply.bulk(match.member);
    if (request.with_distance) geo::reply_distance(reply, distance_of(match, request));
    if (request.with_hash) reply.integer(static_cast<std::int64_t>(match.score));
    if (request.with_coordinates) geo::reply_point(reply, geo::point_of(match.score));
    ++count;
  });
  reply.end_array(count);
}

void log_contents(CommandContext& ctx, std::string_view name) {
  const Opened<SortedSet> stored(
      ctx.unit().find(ctx.session().database, name, Lookup::kPeek, SortedSet::kType));
  ctx.log_as({"DEL", name});
  stored.visit_ranks(0, stored.size(), /*descending=*/false, [&](SortedSet::Element element) {
    ctx.log_as({"ZADD", name, DoubleText(element.score()), element.member()});
  });
}

void store_matches(CommandContext& ctx, const SortedSet& places, const geo::SearchRequest& request,
                   std::string_view event) {
  SortedSetBuilder result(ctx.unit(), zset_limits(ctx.settings()));
  geo::visit_matches(ctx.unit(), places, request.search, [&](const geo::Match& match) {
    result.add(match.member, request.stores_distances ? distance_of(match, request) : match.score);
  });
  const std::uint64_t size = result.size();
  store_in_key(
      ctx, result,
      ctx.unit().find(ctx.session().database, *request.target, Lookup::kWrite, SortedSet::kType));
  if (size > 0) ctx.notify(EventClass::kZset, event, *request.target);
  // If COUNT cut between equal distances, Redis might keep other members when it loads the log.
  if (request.search.count == size && !request.search.any) log_contents(ctx, *request.target);
  ctx.reply().count(size);
}

template <Form kForm, bool kMayStore>
void search(CommandContext& ctx) {
  constexpr geo::SearchSyntax kSyntax = {kForm, kMayStore};
  const auto places = ctx.open<SortedSet>(kSyntax.source(), Lookup::kRead);
  const geo::SearchRequest request = geo::parse_search(ctx.args(), kSyntax, places);
  if (!request.target) return reply_matches(ctx, places, request);
  store_matches(ctx, places, request, kForm == Form::kSearch ? "geosearchstore" : "georadiusstore");
}

constexpr Access kReplace = Access::kBlind | Access::kUpdate;

// The last of an option counts, and its word may also be the name of a target.
template <std::uint8_t kFirstOption, bool kDistances>
std::size_t locate_target(const Arguments& args) {
  std::size_t target = 0;
  for (std::size_t index = kFirstOption; index + 1 < args.size(); ++index) {
    const bool distances = args.is(index, "storedist");
    if (!distances && !args.is(index, "store")) continue;
    ++index;
    if (distances == kDistances) target = index;
  }
  return target;
}

template <std::uint8_t kFirstOption>
constexpr std::array<KeySpec, 3> source_and_targets() {
  std::array keys = {key_at(1, Access::kRead), key_after("STORE", kFirstOption, kReplace),
                     key_after("STOREDIST", kFirstOption, kReplace)};
  keys[1].locate = locate_target<kFirstOption, false>;
  keys[2].locate = locate_target<kFirstOption, true>;
  return keys;
}

constexpr CommandSpec kCommands[] = {
    {.name = "geosearch",
     .arity = -7,
     .flags = Flag::kReadOnly,
     .acl = Acl::kGeo,
     .keys = {key_at(1, Access::kRead)},
     .handler = search<Form::kSearch, false>,
     .since = "6.2.0",
     .summary = "Lists the members within a circle or a box.",
     .usage = "<key> <FROMMEMBER <member> | FROMLONLAT <longitude> <latitude>> <BYRADIUS <radius> "
              "<M | KM | FT | MI> | BYBOX <width> <height> <M | KM | FT | MI>> [ASC | DESC] [COUNT "
              "<count> [ANY]] [WITHCOORD] [WITHDIST] [WITHHASH]"},
    {.name = "geosearchstore",
     .arity = -8,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kGeo,
     .keys = {key_at(1, kReplace), key_at(2, Access::kRead)},
     .handler = search<Form::kSearch, true>,
     .since = "6.2.0",
     .summary = "Replaces a key with the members within a circle or a box.",
     .usage = "<destination> <source> <FROMMEMBER <member> | FROMLONLAT <longitude> <latitude>> "
              "<BYRADIUS <radius> <M | KM | FT | MI> | BYBOX <width> <height> <M | KM | FT | MI>> "
              "[ASC | DESC] [COUNT <count> [ANY]] [STOREDIST]"},
    {.name = "georadius",
     .arity = -6,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kGeo,
     .keys = source_and_targets<6>(),
     .handler = search<Form::kRadius, true>,
     .since = "3.2.0",
     .summary = "Lists or stores the members within a distance of a point.",
     .usage = "<key> <longitude> <latitude> <radius> <M | KM | FT | MI> [WITHCOORD] [WITHDIST] "
              "[WITHHASH] [COUNT <count> [ANY]] [ASC | DESC] [STORE <key> | STOREDIST <key>]"},
    {.name = "georadius_ro",
     .arity = -6,
     .flags = Flag::kReadOnly,
     .acl = Acl::kGeo,
     .keys = {key_at(1, Access::kRead)},
     .handler = search<Form::kRadius, false>,
     .since = "3.2.10",
     .summary = "Lists the members within a distance of a point.",
     .usage = "<key> <longitude> <latitude> <radius> <M | KM | FT | MI> [WITHCOORD] [WITHDIST] "
              "[WITHHASH] [COUNT <count> [ANY]] [ASC | DESC]"},
    {.name = "georadiusbymember",
     .arity = -5,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kGeo,
     .keys = source_and_targets<5>(),
     .handler = search<Form::kRadiusByMember, true>,
     .since = "3.2.0",
     .summary = "Lists or stores the members within a distance of one of them.",
     .usage = "<key> <member> <radius> <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT "
              "<count> [ANY]] [ASC | DESC] [STORE <key> | STOREDIST <key>]"},
    {.name = "georadiusbymember_ro",
     .arity = -5,
     .flags = Flag::kReadOnly,
     .acl = Acl::kGeo,
     .keys = {key_at(1, Access::kRead)},
     .handler = search<Form::kRadiusByMember, false>,
     .since = "3.2.10",
     .summary = "Lists the members within a distance of one of them.",
     .usage = "<key> <member> <radius> <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT "
              "<count> [ANY]] [ASC | DESC]"},
};

}  // namespace

std::span<const CommandSpec> geo_search_commands() { return kCommands; }

}  // namespace spillway
