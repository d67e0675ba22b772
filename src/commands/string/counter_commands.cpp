// Commands that add to a number kept in a string.

#include <cmath>
#include <cstdint>
#include <limits>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/numbers.h"
#include "commands/string/increx.h"
#include "commands/string/string_access.h"
#include "commands/string/string_effects.h"

namespace spillway {
namespace {

void add(CommandContext& ctx, std::int64_t increment) {
  const Key key = ctx.key(1, ValueType::kString, Lookup::kWrite);
  const std::int64_t before = key.exists() ? to_integer(number_text(key)) : 0;
  const std::int64_t after = checked_add(before, increment, errors::kIncrementOverflow);
  key.edit().assign({.expiry = key.expiry(), .bytes = to_decimal(after)});
  ctx.reply().integer(after);
}

void incr(CommandContext& ctx) { add(ctx, 1); }

void decr(CommandContext& ctx) { add(ctx, -1); }

void incrby(CommandContext& ctx) { add(ctx, ctx.args().integer(2)); }

void decrby(CommandContext& ctx) {
  const std::int64_t decrement = ctx.args().integer(2);
  if (decrement == std::numeric_limits<std::int64_t>::min()) {
    throw CommandError("ERR decrement would overflow");
  }
  add(ctx, -decrement);
}

// Logs its result, because a long double differs from one processor to another.
void incrbyfloat(CommandContext& ctx) {
  const Key key = ctx.key(1, ValueType::kString, Lookup::kWrite);
  const long double before = key.exists() ? to_long_double(number_text(key)) : 0;
  const long double after = before + to_long_double(ctx.args().bytes(2));
  if (!std::isfinite(after)) throw CommandError(errors::kIncrementNotFinite);
  const std::string digits = to_decimal(after);
  store_string(ctx, key, digits, kKeepExpiry);
  ctx.reply().bulk(digits);
}

constexpr CommandSpec kCommands[] = {
    {.name = "incr",
     .arity = 2,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .event = "incrby",
     .handler = incr,
     .since = "1.0.0",
     .summary = "Adds one to a counter, which starts at 0.",
     .usage = "<key>"},
    {.name = "decr",
     .arity = 2,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .event = "incrby",
     .handler = decr,
     .since = "1.0.0",
     .summary = "Takes one from a counter, which starts at 0.",
     .usage = "<key>"},
    {.name = "incrby",
     .arity = 3,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .handler = incrby,
     .since = "1.0.0",
     .summary = "Adds an integer to a counter, which starts at 0.",
     .usage = "<key> <increment>"},
    {.name = "decrby",
     .arity = 3,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .event = "incrby",
     .handler = decrby,
     .since = "1.0.0",
     .summary = "Takes an integer from a counter, which starts at 0.",
     .usage = "<key> <decrement>"},
    {.name = "incrbyfloat",
     .arity = 3,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .handler = incrbyfloat,
     .since = "2.6.0",
     .summary = "Adds a floating-point number to a counter, which starts at 0.",
     .usage = "<key> <increment>"},
    {.name = "increx",
     .arity = -2,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .handler = increx,
     .since = "8.8.0",
     .summary = "Adds to a counter within bounds, and can change when it expires.",
     .usage = "<key> [BYFLOAT <float> | BYINT <integer>] [SATURATE] [LBOUND <lowerbound>] [UBOUND "
              "<upperbound>] [EX <seconds> | PX <milliseconds> | EXAT <unix-time-seconds> | PXAT "
              "<unix-time-milliseconds> | PERSIST] [ENX]"},
};

}  // namespace

std::span<const CommandSpec> counter_commands() { return kCommands; }

}  // namespace spillway
