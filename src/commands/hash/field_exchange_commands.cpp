// Commands that read or write hash fields, and in the same step decide how long they last.

#include <fmt/core.h>

#include <cstddef>
#include <optional>

#include "commands/families.h"
#include "commands/hash/field_arguments.h"
#include "commands/hash/field_effects.h"
#include "commands/key_effects.h"

namespace spillway {
namespace {

// One of kTimeOptions, or else the one word that the command has in place of a time.
struct TimeOption {
  // See TakeOption.
  std::size_t take(CommandContext& ctx, std::size_t index) {
    const Arguments& args = ctx.args();
    if (args.is(index, word)) {
      refuse_another();
      word_given = true;
      return 1;
    }
    for (const Alternative<ExpiryOption>& option : kTimeOptions) {
      if (!args.is(index, option.keyword)) continue;
      refuse_another();
      if (index + 1 == args.size()) throw CommandError("ERR missing expire time");
      time = to_field_time(ctx, option.kind, args.bytes(index + 1));
      return 2;
    }
    return 0;
  }

  bool given() const { return word_given || time; }
  void refuse_another() const {
    if (!given()) return;
    throw CommandError(
        fmt::format("ERR Only one of EX, PX, EXAT, PXAT or {} arguments can be specified", word));
  }

  std::string_view word;
  bool word_given = false;
  Expiry time;
};

void reply_and_change(CommandContext& ctx, Hash& hash, Words names, FieldExpiryChange change) {
  fetch_fields(hash, names);
  ctx.reply().array(names.size());
  for (const std::string_view name : names) {
    const Hash::Field field = hash.find(name);
    reply_value(ctx, field);
    change.apply(hash, field);
  }
  change.log();
  change.announce();
}

void hgetdel(CommandContext& ctx) {
  auto hash = edit_hash(ctx);
  reply_and_change(ctx, hash, parse_fields(ctx.args()), {ctx, FieldExpiryChange::Deletion()});
}

void hgetex(CommandContext& ctx) {
  auto hash = edit_hash(ctx);
  TimeOption option = {.word = "PERSIST"};
  const Words names = parse_fields_and_options(
      ctx.args(), {.first_option = 2}, [&](std::size_t index) { return option.take(ctx, index); });
  if (!option.given()) return reply_values(ctx, hash, names);
  reply_and_change(ctx, hash, names, {ctx, option.time});
}

struct SetRequest {
  TimeOption expiry = {.word = "KEEPTTL"};
  // FXX or FNX.
  std::optional<bool> must_exist;
  Words pairs;
};

SetRequest parse_set_request(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  SetRequest request;
  const auto take = [&](std::size_t index) -> std::size_t {
    if (!args.is(index, "fxx") && !args.is(index, "fnx")) return request.expiry.take(ctx, index);
    if (request.must_exist) {
      throw CommandError("ERR Only one of FXX or FNX arguments can be specified");
    }
    request.must_exist = args.is(index, "fxx");
    return 1;
  };
  request.pairs = parse_fields_and_options(args, {.first_option = 2, .words_per_field = 2}, take);
  return request;
}

bool meets_condition(const Hash& hash, const SetRequest& request) {
  if (!request.must_exist) return true;
  for (std::size_t index = 0; index < request.pairs.size(); index += 2) {
    if (hash.find(request.pairs[index]).exists() != *request.must_exist) return false;
  }
  return true;
}

// To subscribers it seems that they were set first, as they are in Redis.
void delete_in_place_of_setting(CommandContext& ctx, Opened<Hash>& hash, Words pairs) {
  const std::string_view key = ctx.args().bytes(1);
  if (!hash.exists()) ctx.notify(EventClass::kNew, "new", key);
  FieldExpiryChange change(ctx, FieldExpiryChange::Deletion());
  for (std::size_t index = 0; index < pairs.size(); index += 2) {
    change.apply(hash, hash.find(pairs[index]));
  }
  change.log();
  announce_fields(ctx, "hset", pairs, 2);
  announce_fields(ctx, "hdel", pairs, 2);
  announce_if_gone(ctx, key);
}

void hsetex(CommandContext& ctx) {
  const SetRequest request = parse_set_request(ctx);
  const Words pairs = request.pairs;
  const Expiry time = request.expiry.time;
  auto hash = edit_hash(ctx);
  if (!meets_condition(hash, request)) return ctx.reply().integer(0);
  fetch_fields(hash, pairs, 2);
  ctx.reply().integer(1);

  if (time && ctx.unit().has_passed(*time)) return delete_in_place_of_setting(ctx, hash, pairs);
  hash.expect(pairs.size() / 2);
  for (std::size_t index = 0; index < pairs.size(); index += 2) {
    const Hash::Field field = hash.find(pairs[index]);
    const std::string_view value = pairs[index + 1];
    request.expiry.word_given ? hash.update(field, value) : hash.set(field, value, time);
  }
  announce_fields(ctx, "hset", pairs, 2);
  if (!time) return;
  announce_fields(ctx, "hexpire", pairs, 2);
  log_joined(ctx,
             {"HSETEX", ctx.args().bytes(1), "PXAT", to_decimal(to_unix_ms(*time)), "FIELDS",
              to_decimal(pairs.size() / 2)},
             pairs);
}

constexpr CommandSpec kCommands[] = {
    {.name = "hgetdel",
     .arity = -5,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kRead | Access::kDelete)},
     .handler = hgetdel,
     .since = "8.0.0",
     .summary = "Reads fields of a hash and deletes them.",
     .usage = "<key> FIELDS <numfields> <field> [<field> ...]"},
    {.name = "hgetex",
     .arity = -5,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .handler = hgetex,
     .since = "8.0.0",
     .summary = "Reads fields of a hash, and may change their expiry.",
     .usage = "<key> [EX <seconds> | PX <milliseconds> | EXAT <unix-time-seconds> | PXAT "
              "<unix-time-milliseconds> | PERSIST] FIELDS <numfields> <field> [<field> ...]"},
    {.name = "hsetex",
     .arity = -6,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = hsetex,
     .since = "8.0.0",
     .summary = "Sets fields with an expiry, if need be only when all or none of them exist.",
     .usage = "<key> [FNX | FXX] [EX <seconds> | PX <milliseconds> | EXAT <unix-time-seconds> | "
              "PXAT <unix-time-milliseconds> | KEEPTTL] FIELDS <numfields> <field> <value> "
              "[<field> <value> ...]"},
};

}  // namespace

std::span<const CommandSpec> field_exchange_commands() { return kCommands; }

}  // namespace spillway
