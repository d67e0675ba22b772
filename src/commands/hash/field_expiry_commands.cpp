// Commands that set, clear and tell the expiry of hash fields.

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "commands/families.h"
#include "commands/hash/field_arguments.h"
#include "commands/hash/field_effects.h"

namespace spillway {
namespace {

// What a reply says of each field, unless it gives a time.
constexpr std::int64_t kNoField = -2;
constexpr std::int64_t kNoExpiry = -1;
constexpr std::int64_t kConditionUnmet = 0;
constexpr std::int64_t kChanged = 1;
constexpr std::int64_t kDeleted = 2;

struct Conditions {
  bool nx = false;
  bool xx = false;
  bool gt = false;
  bool lt = false;

  // No expiry counts as later than any.
  bool allow(Expiry before, UnixMillis after) const {
    if (!before) return !xx && !gt;
    return !nx && (!gt || after > *before) && (!lt || after < *before);
  }
};

Words parse_fields_and_conditions(const Arguments& args, Conditions& given) {
  constexpr FieldSyntax kSyntax = {
      .first_option = 3,
      .bad_count = "ERR Parameter `numFields` should be greater than 0",
      .too_short = "ERR FIELDS requires at least numfields and one field argument"};
  const Words names = parse_fields_and_options(args, kSyntax, [&](std::size_t index) {
    OptionParser option(args, index, Repeats::kAllowed);
    const bool known = option.flag("nx", given.nx) || option.flag("xx", given.xx) ||
                       option.flag("gt", given.gt) || option.flag("lt", given.lt);
    return known ? 1U : 0U;
  });
  if (given.nx + given.xx + given.gt + given.lt > 1) {
    throw CommandError("ERR Multiple condition flags specified");
  }
  return names;
}

template <ExpiryOption kForm>
void expire_fields(CommandContext& ctx) {
  auto hash = edit_hash(ctx);
  const UnixMillis time = to_field_time(ctx, kForm, ctx.args().bytes(2));
  Conditions conditions;
  const Words names = parse_fields_and_conditions(ctx.args(), conditions);
  fetch_fields(hash, names);
  FieldExpiryChange change(ctx, time);
  ctx.reply().array(names.size());
  for (const std::string_view name : names) {
    const Hash::Field field = hash.find(name);
    if (!field.exists()) {
      ctx.reply().integer(kNoField);
    } else if (!conditions.allow(field.expiry(), time)) {
      ctx.reply().integer(kConditionUnmet);
    } else {
      change.apply(hash, field);
      ctx.reply().integer(change.deletes() ? kDeleted : kChanged);
    }
  }
  change.log();
  change.announce();
}

void hpersist(CommandContext& ctx) {
  auto hash = edit_hash(ctx);
  const Words names = parse_fields(ctx.args());
  fetch_fields(hash, names);
  FieldExpiryChange change(ctx, std::nullopt);
  ctx.reply().array(names.size());
  for (const std::string_view name : names) {
    const Hash::Field field = hash.find(name);
    const std::int64_t unchanged = field.exists() ? kNoExpiry : kNoField;
    ctx.reply().integer(change.apply(hash, field) ? kChanged : unchanged);
  }
  change.log();
  change.announce();
}

// Unlike those of keys, these times are rounded up.
template <typename Duration>
void reply_times_since(CommandContext& ctx, UnixMillis origin) {
  const auto hash = read_hash(ctx);
  const Words names = parse_fields(ctx.args());
  ctx.reply().array(names.size());
  for (const std::string_view name : names) {
    const Hash::Field field = hash.find(name);
    if (const Expiry expiry = field.expiry()) {
      ctx.reply().integer(std::chrono::ceil<Duration>(*expiry - origin).count());
    } else {
      ctx.reply().integer(field.exists() ? kNoExpiry : kNoField);
    }
  }
}

void httl(CommandContext& ctx) { reply_times_since<std::chrono::seconds>(ctx, ctx.unit().now()); }

void hpttl(CommandContext& ctx) {
  reply_times_since<std::chrono::milliseconds>(ctx, ctx.unit().now());
}

void hexpiretime(CommandContext& ctx) { reply_times_since<std::chrono::seconds>(ctx, {}); }

void hpexpiretime(CommandContext& ctx) { reply_times_since<std::chrono::milliseconds>(ctx, {}); }

constexpr CommandSpec kCommands[] = {
    {.name = "hexpire",
     .arity = -6,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = expire_fields<ExpiryOption::kEx>,
     .since = "7.4.0",
     .summary = "Makes fields expire after some seconds.",
     .usage = "<key> <seconds> [NX | XX | GT | LT] FIELDS <numfields> <field> [<field> ...]"},
    {.name = "hpexpire",
     .arity = -6,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = expire_fields<ExpiryOption::kPx>,
     .since = "7.4.0",
     .summary = "Makes fields expire after some milliseconds.",
     .usage = "<key> <milliseconds> [NX | XX | GT | LT] FIELDS <numfields> <field> [<field> ...]"},
    {.name = "hexpireat",
     .arity = -6,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = expire_fields<ExpiryOption::kExAt>,
     .since = "7.4.0",
     .summary = "Makes fields expire at a Unix time in seconds.",
     .usage =
         "<key> <unix-time-seconds> [NX | XX | GT | LT] FIELDS <numfields> <field> [<field> ...]"},
    {.name = "hpexpireat",
     .arity = -6,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = expire_fields<ExpiryOption::kPxAt>,
     .since = "7.4.0",
     .summary = "Makes fields expire at a Unix time in milliseconds.",
     .usage = "<key> <unix-time-milliseconds> [NX | XX | GT | LT] FIELDS <numfields> <field> "
              "[<field> ...]"},
    {.name = "hpersist",
     .arity = -5,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = hpersist,
     .since = "7.4.0",
     .summary = "Keeps fields from expiring.",
     .usage = "<key> FIELDS <numfields> <field> [<field> ...]"},
    {.name = "httl",
     .arity = -5,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kRead)},
     .tips = tips::kVaries,
     .handler = httl,
     .since = "7.4.0",
     .summary = "Tells how many seconds fields have left.",
     .usage = "<key> FIELDS <numfields> <field> [<field> ...]"},
    {.name = "hpttl",
     .arity = -5,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kRead)},
     .tips = tips::kVaries,
     .handler = hpttl,
     .since = "7.4.0",
     .summary = "Tells how many milliseconds fields have left.",
     .usage = "<key> FIELDS <numfields> <field> [<field> ...]"},
    {.name = "hexpiretime",
     .arity = -5,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kRead)},
     .handler = hexpiretime,
     .since = "7.4.0",
     .summary = "Tells when fields expire, as Unix times in seconds.",
     .usage = "<key> FIELDS <numfields> <field> [<field> ...]"},
    {.name = "hpexpiretime",
     .arity = -5,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kRead)},
     .handler = hpexpiretime,
     .since = "7.4.0",
     .summary = "Tells when fields expire, as Unix times in milliseconds.",
     .usage = "<key> FIELDS <numfields> <field> [<field> ...]"},
};

}  // namespace

std::span<const CommandSpec> field_expiry_commands() { return kCommands; }

}  // namespace spillway
