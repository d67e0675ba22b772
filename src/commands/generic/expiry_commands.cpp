// Commands that set, read and clear the expiry of a key.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "commands/command_context.h"
#include "commands/expiry_options.h"
#include "commands/families.h"
#include "commands/key_effects.h"
#include "commands/option_parser.h"

namespace spillway {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr std::int64_t kMissingKey = -2;
constexpr std::int64_t kNeverExpires = -1;

struct Conditions {
  bool unset = false;
  bool set = false;
  bool later = false;
  bool sooner = false;

  // A key without an expiry counts as expiring after every time.
  bool allow(Expiry current, UnixMillis proposed) const {
    if (!current) return !set && !later;
    return !unset && (!later || proposed > *current) && (!sooner || proposed < *current);
  }
};

Conditions parse_conditions(const Arguments& args) {
  Conditions given;
  parse_options(args, 3, [&](OptionParser& option) {
    if (option.flag("nx", given.unset) || option.flag("xx", given.set) ||
        option.flag("gt", given.later) || option.flag("lt", given.sooner)) {
      return true;
    }
    throw CommandError(
        fmt::format("ERR Unsupported option {}", errors::up_to_zero_byte(option.peek())));
  });
  if (given.unset && (given.set || given.later || given.sooner)) {
    throw CommandError("ERR NX and XX, GT or LT options at the same time are not compatible");
  }
  if (given.later && given.sooner) {
    throw CommandError("ERR GT and LT options at the same time are not compatible");
  }
  return given;
}

template <ExpiryOption kForm>
void expire(CommandContext& ctx) {
  const Conditions conditions = parse_conditions(ctx.args());
  const UnixMillis time = to_time(ctx, kForm, ctx.args().integer(2));
  const Key key = ctx.key(1, Lookup::kWrite);
  if (!key.exists() || !conditions.allow(key.expiry(), time)) return ctx.reply().integer(0);
  change_expiry(ctx, key, time);
  ctx.reply().integer(1);
}

void persist(CommandContext& ctx) {
  const Key key = ctx.key(1, Lookup::kWrite);
  if (!key.expiry()) return ctx.reply().integer(0);
  change_expiry(ctx, key, std::nullopt);
  ctx.reply().integer(1);
}

// Rounds to the nearest unit, and halves upwards.
template <typename Resolution>
void reply_with_expiry(CommandContext& ctx, UnixMillis origin) {
  const Key key = ctx.key(1, Lookup::kInspect);
  if (!key.exists()) return ctx.reply().integer(kMissingKey);
  const Expiry expiry = key.expiry();
  if (!expiry) return ctx.reply().integer(kNeverExpires);
  const milliseconds span = std::max(*expiry, origin) - origin;
  constexpr Resolution kUnit(1);
  ctx.reply().integer(span / kUnit + (2 * (span % kUnit) >= kUnit ? 1 : 0));
}

template <typename Resolution>
void ttl(CommandContext& ctx) {
  reply_with_expiry<Resolution>(ctx, ctx.unit().now());
}

template <typename Resolution>
void expiretime(CommandContext& ctx) {
  reply_with_expiry<Resolution>(ctx, from_unix_ms(0));
}

constexpr CommandSpec kCommands[] = {
    {.name = "expire",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kKeyspace,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = expire<ExpiryOption::kEx>,
     .since = "1.0.0",
     .summary = "Makes a key expire after some seconds.",
     .usage = "<key> <seconds> [NX | XX | GT | LT]"},
    {.name = "pexpire",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kKeyspace,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = expire<ExpiryOption::kPx>,
     .since = "2.6.0",
     .summary = "Makes a key expire after some milliseconds.",
     .usage = "<key> <milliseconds> [NX | XX | GT | LT]"},
    {.name = "expireat",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kKeyspace,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = expire<ExpiryOption::kExAt>,
     .since = "1.2.0",
     .summary = "Makes a key expire at a Unix time in seconds.",
     .usage = "<key> <unix-time-seconds> [NX | XX | GT | LT]"},
    {.name = "pexpireat",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kKeyspace,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = expire<ExpiryOption::kPxAt>,
     .since = "2.6.0",
     .summary = "Makes a key expire at a Unix time in milliseconds.",
     .usage = "<key> <unix-time-milliseconds> [NX | XX | GT | LT]"},
    {.name = "persist",
     .arity = 2,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kKeyspace,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = persist,
     .since = "2.2.0",
     .summary = "Stops a key from expiring.",
     .usage = "<key>"},
    {.name = "ttl",
     .arity = 2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kKeyspace,
     .keys = {key_at(1, Access::kRead)},
     .tips = tips::kVaries,
     .handler = ttl<seconds>,
     .since = "1.0.0",
     .summary = "Tells how many seconds a key has left.",
     .usage = "<key>"},
    {.name = "pttl",
     .arity = 2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kKeyspace,
     .keys = {key_at(1, Access::kRead)},
     .tips = tips::kVaries,
     .handler = ttl<milliseconds>,
     .since = "2.6.0",
     .summary = "Tells how many milliseconds a key has left.",
     .usage = "<key>"},
    {.name = "expiretime",
     .arity = 2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kKeyspace,
     .keys = {key_at(1, Access::kRead)},
     .handler = expiretime<seconds>,
     .since = "7.0.0",
     .summary = "Tells when a key expires, as a Unix time in seconds.",
     .usage = "<key>"},
    {.name = "pexpiretime",
     .arity = 2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kKeyspace,
     .keys = {key_at(1, Access::kRead)},
     .handler = expiretime<milliseconds>,
     .since = "7.0.0",
     .summary = "Tells when a key expires, as a Unix time in milliseconds.",
     .usage = "<key>"},
};

}  // namespace

std::span<const CommandSpec> expiry_commands() { return kCommands; }

}  // namespace spillway
