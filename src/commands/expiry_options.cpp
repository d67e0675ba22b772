#include "commands/expiry_options.h"

#include <fmt/core.h>

namespace spillway {

void refuse_time(const CommandContext& ctx) {
  throw CommandError(
      fmt::format("ERR invalid expire time in '{}' command", to_lower(ctx.args().bytes(0))));
}

UnixMillis to_time(CommandContext& ctx, ExpiryOption form, std::int64_t amount) {
  const bool in_seconds = form == ExpiryOption::kEx || form == ExpiryOption::kExAt;
  const bool relative = form == ExpiryOption::kEx || form == ExpiryOption::kPx;
  std::int64_t ms = 0;
  if (__builtin_mul_overflow(amount, in_seconds ? 1000 : 1, &ms) ||
      __builtin_add_overflow(ms, relative ? to_unix_ms(ctx.unit().now()) : 0, &ms)) {
    refuse_time(ctx);
  }
  return from_unix_ms(ms);
}

ExpiryChange to_expiry_change(CommandContext& ctx, const Choice<ExpiryOption>& option,
                              ExpiryChange otherwise) {
  if (!option.kind) return otherwise;
  if (option.kind == ExpiryOption::kKeepTtl) return kKeepExpiry;
  if (option.kind == ExpiryOption::kPersist) return kClearExpiry;
  const std::int64_t amount = to_integer(option.value);
  if (amount <= 0) refuse_time(ctx);
  return {.expiry = to_time(ctx, *option.kind, amount)};
}

bool at_most_a_time(const Arguments& args, std::size_t first) {
  if (args.size() == first) return true;
  Choice<ExpiryOption> time;
  return args.size() == first + 2 &&
         OptionParser(args, first, Repeats::kRefused).choice(kTimeOptions, time);
}

}  // namespace spillway
