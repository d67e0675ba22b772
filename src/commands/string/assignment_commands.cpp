// Commands that replace whole keys with strings.

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "commands/command_context.h"
#include "commands/expiry_options.h"
#include "commands/families.h"
#include "commands/option_parser.h"
#include "commands/string/comparison.h"
#include "commands/string/string_effects.h"
#include "commands/string/string_reply.h"

namespace spillway {
namespace {

enum class Presence : std::uint8_t { kMissing, kExisting };

constexpr Alternative<Presence> kPresences[] = {{"nx", Presence::kMissing},
                                                {"xx", Presence::kExisting}};

Presence presence_of(const Key& key) {
  return key.exists() ? Presence::kExisting : Presence::kMissing;
}

// The options that SET and MSETEX share.
struct WriteOptions {
  Choice<Presence> presence;
  Choice<ExpiryOption> expiry;

  bool match(OptionParser& option) {
    return option.choice(kTimeOptions, expiry) || option.choice(kPresences, presence) ||
           option.choice(kKeepTtlOption, expiry);
  }
};

void announce_set(CommandContext& ctx, ExpiryChange change) {
  if (!ctx.unit().wants(EventClass::kString | EventClass::kGeneric) || deletes(ctx, change)) return;
  ctx.notify(EventClass::kString, "set", ctx.args().bytes(1));
  if (change.expiry) ctx.notify(EventClass::kGeneric, "expire", ctx.args().bytes(1));
}

void set_with_options(CommandContext& ctx) {
  WriteOptions options;
  Choice<Comparison> comparison;
  bool get = false;
  parse_options(ctx.args(), 3, [&](OptionParser& option) {
    // Redis refuses a comparison after NX or XX, but not before.
    return options.match(option) || option.flag("get", get) ||
           (!options.presence.kind && option.choice(kComparisons, comparison));
  });
  const ExpiryChange change = to_expiry_change(ctx, options.expiry, kClearExpiry);
  const std::string_view bytes = ctx.args().bytes(2);
  if (!get && !options.presence.kind && !comparison.kind) {
    overwrite_string(ctx, 1, bytes, change);
    announce_set(ctx, change);
    return ctx.reply().ok();
  }

  const Key key = get ? reply_with_string(ctx) : ctx.key(1, Lookup::kWrite);
  bool allowed = !options.presence.kind || options.presence.kind == presence_of(key);
  if (allowed && comparison.kind) {
    if (key.head().type != ValueType::kString) throw CommandError(errors::kWrongType);
    allowed = satisfies(key, comparison);
  }
  if (allowed) {
    replace_with_string(ctx, key, bytes, change);
    announce_set(ctx, change);
  }
  if (!get) allowed ? ctx.reply().ok() : ctx.reply().null();
}

void set(CommandContext& ctx) {
  if (ctx.args().size() > 3) return set_with_options(ctx);
  assign_string_blindly(ctx, 1, ctx.args().bytes(2));
  ctx.reply().ok();
}

Preparation set_preparation(const Arguments& args) {
  return at_most_a_time(args, 3) ? Preparation::kNothing : Preparation::kKeys;
}

Access set_access(const Arguments& args) {
  if (args.mentions(3, "get")) return Access::kRead | Access::kUpdate;
  return mentions_comparison(args, 3) ? Access::kUpdate : Access::kBlind | Access::kUpdate;
}

template <ExpiryOption kForm>
void setex(CommandContext& ctx) {
  const ExpiryChange change = to_expiry_change(ctx, {kForm, ctx.args().bytes(2)}, kClearExpiry);
  overwrite_string(ctx, 1, ctx.args().bytes(3), change);
  announce_set(ctx, change);
  ctx.reply().ok();
}

void setnx(CommandContext& ctx) {
  const Key key = ctx.key(1, Lookup::kWrite);
  if (key.exists()) return ctx.reply().integer(0);
  store_string(ctx, key, ctx.args().bytes(2), kClearExpiry);
  ctx.reply().integer(1);
}

void getset(CommandContext& ctx) {
  replace_with_string(ctx, reply_with_string(ctx), ctx.args().bytes(2), kClearExpiry);
}

// The arguments in which keys and their values alternate.
struct Pairs {
  std::size_t begin;
  std::size_t end;
};

Pairs all_arguments_as_pairs(const Arguments& args) {
  if (args.size() % 2 == 0) throw CommandError(errors::wrong_arity(args.bytes(0)));
  return {1, args.size()};
}

bool all_are(CommandContext& ctx, Pairs pairs, Presence wanted) {
  for (std::size_t index = pairs.begin; index < pairs.end; index += 2) {
    if (presence_of(ctx.key(index, Lookup::kWrite)) != wanted) return false;
    ctx.unit().release_keys();
  }
  return true;
}

void overwrite_all(CommandContext& ctx, Pairs pairs) {
  for (std::size_t index = pairs.begin; index < pairs.end; index += 2) {
    assign_string_blindly(ctx, index, ctx.args().bytes(index + 1));
    ctx.notify(EventClass::kString, "set", ctx.args().bytes(index));
  }
}

void mset(CommandContext& ctx) {
  overwrite_all(ctx, all_arguments_as_pairs(ctx.args()));
  ctx.reply().ok();
}

void msetnx(CommandContext& ctx) {
  const Pairs pairs = all_arguments_as_pairs(ctx.args());
  if (!all_are(ctx, pairs, Presence::kMissing)) return ctx.reply().integer(0);
  overwrite_all(ctx, pairs);
  ctx.reply().integer(1);
}

void log_as_mset(CommandContext& ctx, Pairs pairs) {
  std::vector<std::string_view> words = {"MSET"};
  const auto given = ctx.args().words().subspan(pairs.begin, pairs.end - pairs.begin);
  words.insert(words.end(), given.begin(), given.end());
  ctx.log_as(words);
}

constexpr KeySpec kMsetexKeys = counted_keys(2, Access::kBlind | Access::kUpdate, 2);

void msetex(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  const std::int64_t count = args.integer(1, {1, kInt32Range.max}, "ERR invalid numkeys value");
  const Pairs pairs = {2, 2 + 2 * static_cast<std::size_t>(count)};
  if (pairs.end > args.size()) throw CommandError("ERR wrong number of key-value pairs");
  WriteOptions options;
  parse_options(args, pairs.end, [&](OptionParser& option) { return options.match(option); });
  const ExpiryChange change = to_expiry_change(ctx, options.expiry, kClearExpiry);
  if (options.presence.kind && !all_are(ctx, pairs, *options.presence.kind)) {
    return ctx.reply().integer(0);
  }

  if (options.expiry.kind) {
    for (std::size_t index = pairs.begin; index < pairs.end; index += 2) {
      overwrite_string(ctx, index, args.bytes(index + 1), change);
      if (!deletes(ctx, change)) {
        // Redis has these two the other way round than for SET.
        if (change.expiry) ctx.notify(EventClass::kGeneric, "expire", args.bytes(index));
        ctx.notify(EventClass::kString, "set", args.bytes(index));
      }
      ctx.unit().release_keys();
    }
  } else {
    overwrite_all(ctx, pairs);
    log_as_mset(ctx, pairs);
  }
  ctx.reply().integer(1);
}

Preparation msetex_preparation(const Arguments& args) {
  const std::size_t last_value = kMsetexKeys.range(args).second;
  return at_most_a_time(args, last_value + 1) ? Preparation::kNothing : Preparation::kKeys;
}

constexpr CommandSpec kCommands[] = {
    {.name = "set",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kRead | Access::kUpdate, set_access)},
     .preparation = set_preparation,
     .handler = set,
     .since = "1.0.0",
     .summary = "Stores a string under a key, replacing a value of any type.",
     .usage = "<key> <value> [NX | XX | IFEQ <ifeq-value> | IFNE <ifne-value> | IFDEQ "
              "<ifdeq-digest> | IFDNE <ifdne-digest>] [GET] [EX <seconds> | PX <milliseconds> | "
              "EXAT <unix-time-seconds> | PXAT <unix-time-milliseconds> | KEEPTTL]"},
    {.name = "setex",
     .arity = 4,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kBlind | Access::kUpdate)},
     .preparation = always<Preparation::kNothing>,
     .handler = setex<ExpiryOption::kEx>,
     .since = "2.0.0",
     .summary = "Stores a string that expires after some seconds.",
     .usage = "<key> <seconds> <value>"},
    {.name = "psetex",
     .arity = 4,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kBlind | Access::kUpdate)},
     .preparation = always<Preparation::kNothing>,
     .handler = setex<ExpiryOption::kPx>,
     .since = "2.6.0",
     .summary = "Stores a string that expires after some milliseconds.",
     .usage = "<key> <milliseconds> <value>"},
    {.name = "setnx",
     .arity = 3,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kBlind | Access::kInsert)},
     .event = "set",
     .handler = setnx,
     .since = "1.0.0",
     .summary = "Stores a string unless its key exists.",
     .usage = "<key> <value>"},
    {.name = "getset",
     .arity = 3,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .event = "set",
     .handler = getset,
     .since = "1.0.0",
     .summary = "Stores a string and replies with the one that it replaced.",
     .usage = "<key> <value>"},
    {.name = "mset",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kString,
     .keys = {key_range(1, -1, Access::kBlind | Access::kUpdate, 2)},
     .tips = tips::kSplit,
     .preparation = always<Preparation::kNothing>,
     .handler = mset,
     .since = "1.0.1",
     .summary = "Stores several strings in one step.",
     .usage = "<key> <value> [<key> <value> ...]"},
    {.name = "msetnx",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kString,
     .keys = {key_range(1, -1, Access::kBlind | Access::kInsert, 2)},
     .handler = msetnx,
     .since = "1.0.1",
     .summary = "Stores several strings in one step, unless any of their keys exists.",
     .usage = "<key> <value> [<key> <value> ...]"},
    {.name = "msetex",
     .arity = -4,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kString,
     .keys = {kMsetexKeys},
     .tips = tips::kSplit,
     .preparation = msetex_preparation,
     .handler = msetex,
     .since = "8.4.0",
     .summary = "Stores several strings in one step, with one expiry and condition for all.",
     .usage =
         "<numkeys> <key> <value> [<key> <value> ...] [NX | XX] [EX <seconds> | PX <milliseconds> "
         "| EXAT <unix-time-seconds> | PXAT <unix-time-milliseconds> | KEEPTTL]"},
};

}  // namespace

std::span<const CommandSpec> assignment_commands() { return kCommands; }

}  // namespace spillway
