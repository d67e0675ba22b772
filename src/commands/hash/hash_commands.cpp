// Commands that read and write the fields of a hash, apart from their expiry.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>

#include <vector>
#include "commands/families.h"
#include "commands/hash/field_effects.h"
#include "commands/hash/field_listing.h"
#include "commands/hash/hash_access.h"
#include "commands/key_effects.h"

namespace spillway {
namespace {

void announce_field(CommandContext& ctx, std::string_view event) {
  ctx.notify(EventClass::kHash, event, ctx.args().bytes(1), ctx.args().words().subspan(2, 1));
}

// Returns the number of new fields.
std::size_t set_pairs(CommandContext& ctx, std::string_view command) {
  const Words pairs = ctx.args().words().subspan(2);
  if (pairs.size() % 2 != 0) throw CommandError(errors::wrong_arity(command));
  auto hash = edit_hash(ctx);
  fetch_fields(hash, pairs, 2);
  hash.expect(pairs.size() / 2);
  std::size_t added = 0;
  for (std::size_t index = 0; index < pairs.size(); index += 2) {
    const Hash::Field field = hash.find(pairs[index]);
    if (!field.exists()) ++added;
    hash.set(field, pairs[index + 1]);
  }
  announce_fields(ctx, "hset", pairs, 2);
  return added;
}

void hset(CommandContext& ctx) { ctx.reply().count(set_pairs(ctx, "hset")); }

void hmset(CommandContext& ctx) {
  set_pairs(ctx, "hmset");
  ctx.reply().ok();
}

void hsetnx(CommandContext& ctx) {
  auto hash = edit_hash(ctx);
  const Hash::Field field = hash.find(ctx.args().bytes(2));
  if (field.exists()) return ctx.reply().integer(0);
  hash.set(field, ctx.args().bytes(3));
  announce_field(ctx, "hset");
  ctx.reply().integer(1);
}

void hincrby(CommandContext& ctx) {
  const std::int64_t increment = ctx.args().integer(3);
  auto hash = edit_hash(ctx);
  const Hash::Field field = hash.find(ctx.args().bytes(2));
  const std::int64_t before =
      field.exists() ? to_integer(field.value(), "ERR hash value is not an integer") : 0;
  const std::int64_t after = checked_add(before, increment, errors::kIncrementOverflow);
  hash.update(field, to_decimal(after));
  announce_field(ctx, "hincrby");
  ctx.reply().integer(after);
}

void hincrbyfloat(CommandContext& ctx) {
  const long double increment = to_long_double(ctx.args().bytes(3));
  if (!std::isfinite(increment)) throw CommandError("ERR value is NaN or Infinity");
  auto hash = edit_hash(ctx);
  const Hash::Field field = hash.find(ctx.args().bytes(2));
  const long double before =
      field.exists() ? to_long_double(field.value(), "ERR hash value is not a float") : 0;
  const long double after = before + increment;
  if (!std::isfinite(after)) throw CommandError(errors::kIncrementNotFinite);
  const std::string digits = to_decimal(after);
  const Expiry expiry = field.expiry();
  hash.update(field, digits);
  announce_field(ctx, "hincrbyfloat");

  const std::string_view key = ctx.args().bytes(1);
  ctx.log_as({"HSET", key, field.name, digits});
  if (expiry) {
    ctx.log_as({"HPEXPIREAT", key, to_decimal(to_unix_ms(*expiry)), "FIELDS", "1", field.name});
  }
  ctx.reply().bulk(digits);
}

void hdel(CommandContext& ctx) {
  const Words names = ctx.args().words().subspan(2);
  auto hash = edit_hash(ctx);
  fetch_fields(hash, names);
  std::size_t deleted = 0;
  std::vector<std::string_view> announced;
  for (const std::string_view name : names) {
    if (const Hash::Field field = hash.find(name); field.exists()) {
      hash.erase(field);
      ++deleted;
      if (ctx.unit().wants(EventClass::kHash)) announced.push_back(name);
    }
  }
  if (deleted > 0) announce_edit(ctx, EventClass::kHash, "hdel", ctx.args().bytes(1), announced);
  ctx.reply().count(deleted);
}

void hget(CommandContext& ctx) { reply_value(ctx, read_hash(ctx).find(ctx.args().bytes(2))); }

void hmget(CommandContext& ctx) {
  reply_values(ctx, read_hash(ctx), ctx.args().words().subspan(2));
}

void hexists(CommandContext& ctx) {
  ctx.reply().integer(read_hash(ctx).find(ctx.args().bytes(2)).exists() ? 1 : 0);
}

void hstrlen(CommandContext& ctx) {
  ctx.reply().count(read_hash(ctx).find(ctx.args().bytes(2)).value().size());
}

void hlen(CommandContext& ctx) { ctx.reply().count(read_hash(ctx).size()); }

constexpr CommandSpec kCommands[] = {
    {.name = "hset",
     .arity = -4,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kUpdate)},
     .members = {2},
     .handler = hset,
     .since = "2.0.0",
     .summary = "Sets fields of a hash, clears their expiry, and counts the new ones.",
     .usage = "<key> <field> <value> [<field> <value> ...]"},
    {.name = "hmset",
     .arity = -4,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kUpdate)},
     .members = {2},
     .handler = hmset,
     .since = "2.0.0",
     .summary = "The same as HSET, but it replies OK.",
     .usage = "<key> <field> <value> [<field> <value> ...]"},
    {.name = "hsetnx",
     .arity = 4,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kInsert)},
     .members = {2},
     .handler = hsetnx,
     .since = "2.0.0",
     .summary = "Sets a field of a hash unless it exists.",
     .usage = "<key> <field> <value>"},
    {.name = "hincrby",
     .arity = 4,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .members = {2},
     .handler = hincrby,
     .since = "2.0.0",
     .summary = "Adds an integer to a field, which starts at 0.",
     .usage = "<key> <field> <increment>"},
    {.name = "hincrbyfloat",
     .arity = 4,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .members = {2},
     .handler = hincrbyfloat,
     .since = "2.6.0",
     .summary = "Adds a real number to a field, which starts at 0.",
     .usage = "<key> <field> <increment>"},
    {.name = "hdel",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kDelete)},
     .members = {2},
     .handler = hdel,
     .since = "2.0.0",
     .summary = "Deletes fields of a hash, and counts those that existed.",
     .usage = "<key> <field> [<field> ...]"},
    {.name = "hget",
     .arity = 3,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kRead)},
     .members = {2},
     .handler = hget,
     .since = "2.0.0",
     .summary = "Reads one field of a hash.",
     .usage = "<key> <field>"},
    {.name = "hmget",
     .arity = -3,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kRead)},
     .members = {2, 3},
     .handler = hmget,
     .since = "2.0.0",
     .summary = "Reads several fields of a hash.",
     .usage = "<key> <field> [<field> ...]"},
    {.name = "hexists",
     .arity = 3,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kMetadata)},
     .members = {2},
     .handler = hexists,
     .since = "2.0.0",
     .summary = "Tells whether a hash has a field.",
     .usage = "<key> <field>"},
    {.name = "hstrlen",
     .arity = 3,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kMetadata)},
     .members = {2},
     .handler = hstrlen,
     .since = "3.2.0",
     .summary = "Counts the bytes of a field's value.",
     .usage = "<key> <field>"},
    {.name = "hlen",
     .arity = 2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kMetadata)},
     .handler = hlen,
     .since = "2.0.0",
     .summary = "Counts the fields of a hash.",
     .usage = "<key>"},
    {.name = "hgetall",
     .arity = 2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kRead)},
     .tips = tips::kOrderVaries,
     .handler = hgetall,
     .since = "2.0.0",
     .summary = "Lists every field of a hash with its value.",
     .usage = "<key>"},
    {.name = "hkeys",
     .arity = 2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kRead)},
     .tips = tips::kOrderVaries,
     .handler = hkeys,
     .since = "2.0.0",
     .summary = "Lists the names of a hash's fields.",
     .usage = "<key>"},
    {.name = "hvals",
     .arity = 2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kRead)},
     .tips = tips::kOrderVaries,
     .handler = hvals,
     .since = "2.0.0",
     .summary = "Lists the values of a hash's fields.",
     .usage = "<key>"},
    {.name = "hscan",
     .arity = -3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kRead)},
     .tips = tips::kVaries,
     .handler = hscan,
     .since = "2.8.0",
     .summary = "Lists a hash a few fields at a time.",
     .usage = "<key> <cursor> [MATCH <pattern>] [COUNT <count>] [NOVALUES]"},
    {.name = "hrandfield",
     .arity = -2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kHash,
     .keys = {key_at(1, Access::kRead)},
     .tips = tips::kVaries,
     .handler = hrandfield,
     .since = "6.2.0",
     .summary = "Picks fields of a hash at random.",
     .usage = "<key> [<count> [WITHVALUES]]"},
};

}  // namespace

std::span<const CommandSpec> hash_commands() { return kCommands; }

}  // namespace spillway
