#include "commands/blocking.h"

#include <cmath>
#include <limits>
#include <utility>

#include "commands/option_parser.h"

namespace spillway {
namespace {

constexpr const char* kTimeoutOutOfRange = "ERR timeout is out of range";
constexpr std::int64_t kInt64Max = std::numeric_limits<std::int64_t>::max();

std::optional<UnixMillis> deadline_after(CommandContext& ctx, std::int64_t milliseconds) {
  if (milliseconds < 0) throw CommandError("ERR timeout is negative");
  if (milliseconds == 0) return std::nullopt;
  return from_unix_ms(checked_add(to_unix_ms(ctx.unit().now()), milliseconds, kTimeoutOutOfRange));
}

}  // namespace

std::optional<UnixMillis> deadline_after_seconds(CommandContext& ctx, std::string_view seconds) {
  const long double milliseconds =
      std::ceil(1000 * to_long_double(seconds, "ERR timeout is not a float or out of range"));
  if (milliseconds >= static_cast<long double>(kInt64Max)) throw CommandError(kTimeoutOutOfRange);
  return deadline_after(ctx, milliseconds < 0 ? -1 : static_cast<std::int64_t>(milliseconds));
}

std::optional<UnixMillis> deadline_after_milliseconds(CommandContext& ctx,
                                                      std::string_view milliseconds) {
  return deadline_after(ctx,
                        to_integer(milliseconds, "ERR timeout is not an integer or out of range"));
}

void block_or_time_out(CommandContext& ctx, Wait wait) {
  ctx.may_block() ? ctx.block(std::move(wait)) : ctx.reply().null_array();
}

MultiPop parse_multi_pop(const Arguments& args, std::size_t first, std::string_view front,
                         std::string_view back) {
  const auto keys = static_cast<std::size_t>(
      args.integer(first, {.min = 1}, "ERR numkeys should be greater than 0"));
  const std::size_t end = first + 1 + keys;
  if (end >= args.size() || !(args.is(end, front) || args.is(end, back))) {
    throw CommandError(errors::kSyntax);
  }
  std::optional<std::int64_t> count;
  parse_options<Repeats::kRefused>(args, end + 1, [&](OptionParser& option) {
    return option.integer("count", count, {.min = 1}, "ERR count should be greater than 0");
  });
  return {first + 1, keys, args.is(end, back), static_cast<std::uint64_t>(count.value_or(1))};
}

}  // namespace spillway
