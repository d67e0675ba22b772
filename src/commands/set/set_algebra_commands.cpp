// Commands that combine sets. A small result has the order and encoding that Redis gives it.

#include <algorithm>
#include <deque>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/key_effects.h"
#include "commands/option_parser.h"
#include "commands/set/set_algebra.h"
#include "commands/set/set_support.h"

namespace spillway {
namespace {

// The sets that the arguments from `first` up to `stop` name.
class Sources {
 public:
  Sources(CommandContext& ctx, std::size_t first, std::size_t stop) {
    for (std::size_t index = first; index < stop; ++index) {
      sets_.push_back(&opened_.emplace_back(ctx.key(index, Set::kType, Lookup::kRead)));
    }
  }
  Sources(CommandContext& ctx, std::size_t first) : Sources(ctx, first, ctx.args().size()) {}

  Sets sets() const { return sets_; }
  Sets smallest_first() {
    std::ranges::stable_sort(sets_, {}, &Set::size);
    return sets_;
  }

 private:
  std::deque<Opened<Set>> opened_;
  absl::InlinedVector<const Set*, 8> sets_;
};

// A reply whose members are not counted beforehand.
class StreamedSet {
 public:
  explicit StreamedSet(resp::ReplyWriter& reply) : reply_(reply) { reply.begin_array(); }

  void add(std::string_view member) {
    reply_.bulk(member);
    ++count_;
  }
  void end() { reply_.end_set(count_); }

 private:
  resp::ReplyWriter& reply_;
  std::size_t count_ = 0;
};

void store(CommandContext& ctx, Drafted<Set>& result) {
  const std::uint64_t size = result.size();
  store_in_key(ctx, result.draft(), ctx.key(1, Lookup::kWrite));
  ctx.reply().count(size);
}

// Adds one set after another, and tells whether all of them fitted in a compact encoding.
bool add_while_compact(Set& result, Sets sets) {
  for (const Set* set : sets) {
    for (Set::Walk place = set->walk(); place.valid(); place.next()) {
      result.add(place.member());
      if (result.in_index_order()) return false;
    }
  }
  return true;
}

void sunion(CommandContext& ctx) {
  const Sources sources(ctx, 1);
  const auto is_intset = [](const Set* set) { return set->encoding() == Encoding::kIntset; };
  if (std::ranges::all_of(sources.sets(), is_intset)) {
    Drafted<Set> sorted(ctx.unit(), set_limits(ctx.settings()));
    if (add_while_compact(sorted, sources.sets())) return reply_members(ctx.reply(), sorted);
  }
  StreamedSet reply(ctx.reply());
  visit_union(ctx.unit(), sources.sets(), [&](std::string_view member) { reply.add(member); });
  reply.end();
}

void sunionstore(CommandContext& ctx) {
  const Sources sources(ctx, 2);
  Drafted<Set> result(ctx.unit(), set_limits(ctx.settings()));
  if (!add_while_compact(result, sources.sets())) {
    visit_union(ctx.unit(), sources.sets(), [&](std::string_view member) { result.add(member); });
  }
  store(ctx, result);
}

void sinter(CommandContext& ctx) {
  Sources sources(ctx, 1);
  StreamedSet reply(ctx.reply());
  visit_intersection(sources.smallest_first(), [&](std::string_view member) {
    reply.add(member);
    return true;
  });
  reply.end();
}

bool share_only_integers(Sets sets) {
  bool only_integers = true;
  visit_intersection(sets, [&](std::string_view member) {
    only_integers = parse_integer(member).has_value();
    return only_integers;
  });
  return only_integers;
}

void sinterstore(CommandContext& ctx) {
  Sources sources(ctx, 2);
  const Sets sets = sources.smallest_first();
  Drafted<Set> result(ctx.unit(), set_limits(ctx.settings()));
  // Or else the integers at its start would be sorted.
  if (sets.front()->encoding() == Encoding::kListpack && !share_only_integers(sets)) {
    result.convert(Encoding::kListpack);
  }
  visit_intersection(sets, [&](std::string_view member) {
    result.add(member);
    return true;
  });
  store(ctx, result);
}

void sintercard(CommandContext& ctx) {
  const auto keys = static_cast<std::size_t>(
      ctx.args().integer(1, {.min = 1}, "ERR numkeys should be greater than 0"));
  if (keys > ctx.args().size() - 2) {
    throw CommandError("ERR Number of keys can't be greater than number of args");
  }
  std::optional<std::int64_t> limit;
  parse_options(ctx.args(), 2 + keys, [&](OptionParser& option) {
    return option.integer("limit", limit, {.min = 0}, "ERR LIMIT can't be negative");
  });
  Sources sources(ctx, 2, 2 + keys);
  std::int64_t count = 0;
  visit_intersection(sources.smallest_first(), [&](std::string_view) { return ++count != limit; });
  ctx.reply().integer(count);
}

void sdiff(CommandContext& ctx) {
  const Sources sources(ctx, 1);
  StreamedSet reply(ctx.reply());
  visit_difference(ctx.unit(), sources.sets(), [&](std::string_view member) { reply.add(member); });
  reply.end();
}

// Against many small sets Redis copies the first and removes from the copy, whose encoding stays.
bool subtracts_from_copy(Sets sets) {
  std::uint64_t searches = 0;
  std::uint64_t members = 0;
  for (const Set* set : sets) {
    searches += set->empty() ? 0 : sets.front()->size();
    members += set->size();
  }
  return searches / 2 > members;
}

// Tells whether the first set fitted in a compact encoding. If not, leaves an empty hashtable.
bool subtract_while_compact(Drafted<Set>& result, Sets sets) {
  if (!add_while_compact(result, sets.first(1))) {
    result.draft().erase();
    return false;
  }
  for (const Set* other : sets.subspan(1)) {
    for (Set::Walk place = other->walk(); place.valid(); place.next()) {
      result.remove(place.member());
    }
  }
  return true;
}

void sdiffstore(CommandContext& ctx) {
  const Sources sources(ctx, 2);
  const Sets sets = sources.sets();
  Drafted<Set> result(ctx.unit(), set_limits(ctx.settings()));
  if (!subtracts_from_copy(sets) || !subtract_while_compact(result, sets)) {
    visit_difference(ctx.unit(), sets, [&](std::string_view member) { result.add(member); });
  }
  store(ctx, result);
}

constexpr std::array<KeySpec, 3> kReadKeys = {key_range(1, -1, Access::kRead)};
constexpr std::array<KeySpec, 3> kStoreKeys = {key_at(1, Access::kBlind | Access::kUpdate),
                                               key_range(2, -1, Access::kRead)};

constexpr CommandSpec kCommands[] = {
    {.name = "sunion",
     .arity = -2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSet,
     .keys = kReadKeys,
     .tips = tips::kOrderVaries,
     .handler = sunion,
     .since = "1.0.0",
     .summary = "Lists the members that any of the sets has.",
     .usage = "<key> [<key> ...]"},
    {.name = "sunionstore",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kSet,
     .keys = kStoreKeys,
     .handler = sunionstore,
     .since = "1.0.0",
     .summary = "Replaces a key with the members that any of the sets has.",
     .usage = "<destination> <key> [<key> ...]"},
    {.name = "sinter",
     .arity = -2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSet,
     .keys = kReadKeys,
     .tips = tips::kOrderVaries,
     .handler = sinter,
     .since = "1.0.0",
     .summary = "Lists the members that all of the sets have.",
     .usage = "<key> [<key> ...]"},
    {.name = "sinterstore",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kSet,
     .keys = kStoreKeys,
     .handler = sinterstore,
     .since = "1.0.0",
     .summary = "Replaces a key with the members that all of the sets have.",
     .usage = "<destination> <key> [<key> ...]"},
    {.name = "sintercard",
     .arity = -3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSet,
     .keys = {counted_keys(2, Access::kRead)},
     .handler = sintercard,
     .since = "7.0.0",
     .summary = "Counts the members that all of the sets have, up to a limit.",
     .usage = "<numkeys> <key> [<key> ...] [LIMIT <limit>]"},
    {.name = "sdiff",
     .arity = -2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSet,
     .keys = kReadKeys,
     .tips = tips::kOrderVaries,
     .handler = sdiff,
     .since = "1.0.0",
     .summary = "Lists the members that only the first of the sets has.",
     .usage = "<key> [<key> ...]"},
    {.name = "sdiffstore",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kSet,
     .keys = kStoreKeys,
     .handler = sdiffstore,
     .since = "1.0.0",
     .summary = "Replaces a key with the members that only the first of the sets has.",
     .usage = "<destination> <key> [<key> ...]"},
};

}  // namespace

std::span<const CommandSpec> set_algebra_commands() { return kCommands; }

}  // namespace spillway
