#include "commands/stream/tokens.h"

#include <fmt/core.h>

#include <bit>

#include "commands/option_parser.h"
#include "commands/stream/stream_arguments.h"
#include "spillway/hash.h"
#include "values/stream/idempotence.h"

namespace spillway::streams {
namespace {

bool take_limit(OptionParser& option, std::string_view name, std::int64_t max,
                std::string_view unit, std::optional<std::uint32_t>& limit) {
  if (!option.keyword(name, 1)) return false;
  if (limit) throw CommandError(fmt::format("ERR {} specified multiple times", name));
  const std::int64_t number = to_integer(option.take());
  if (number < 1 || number > max) {
    throw CommandError(fmt::format("ERR {} must be between 1 and {} {}", name, max, unit));
  }
  limit = static_cast<std::uint32_t>(number);
  return true;
}

void log_limits(CommandContext& ctx, TokenLimits limits) {
  ctx.log_as({"XCFGSET", ctx.args().bytes(1), "IDMP-DURATION", to_decimal(limits.seconds),
              "IDMP-MAXSIZE", to_decimal(limits.count)});
}

}  // namespace

void record_token(CommandContext& ctx, Stream& stream, std::string_view producer,
                  std::string_view token, Id id) {
  // Until now the limits came from the settings, which may differ on replay.
  if (!stream.state().uses_tokens) log_limits(ctx, stream.state().token_limits);
  Tokens(stream, ctx.unit().now()).add(producer, token, id);
  ctx.log_as({"XIDMPRECORD", ctx.args().bytes(1), producer, token, IdText(id)});
}

// The order of the fields does not count, but how often each comes does.
std::array<char, 16> content_token(FieldWords fields) {
  XXH128_hash_t sum = {0, 0};
  XXH128_hash_t parity = {0, 0};
  for (std::size_t index = 0; index < fields.size(); index += 2) {
    TreeKey pair = pack(fields[index]);
    append_little_endian(pair, std::uint64_t{fields[index].size()});
    const std::string_view bytes = pair.append(fields[index + 1]);
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    sum = {sum.low64 + hash.low64, sum.high64 + hash.high64};
    parity = {parity.low64 ^ hash.low64, parity.high64 ^ hash.high64};
  }
  return std::bit_cast<std::array<char, 16>>(XXH128_hash_t{
      sum.low64 ^ std::rotl(parity.high64, 1), sum.high64 ^ std::rotl(parity.low64, 1)});
}

void xcfgset(CommandContext& ctx) {
  auto stream = ctx.open<Stream>(1, Lookup::kWrite);
  if (!stream.exists()) throw CommandError(errors::kNoSuchKey);
  std::optional<std::uint32_t> seconds;
  std::optional<std::uint32_t> count;
  parse_options(ctx.args(), 2, [&](OptionParser& option) {
    return take_limit(option, "IDMP-DURATION", 86'400, "seconds", seconds) ||
           take_limit(option, "IDMP-MAXSIZE", 10'000, "entries", count);
  });
  if (!seconds && !count) throw CommandError("ERR At least one parameter must be specified");

  const TokenLimits before = stream.state().token_limits;
  const TokenLimits after = {seconds.value_or(before.seconds), count.value_or(before.count)};
  if (after != before) {
    Tokens(stream, ctx.unit().now()).set_limits(after);
    log_limits(ctx, after);
    ctx.notify_nothing();
  }
  ctx.reply().ok();
}

void xidmprecord(CommandContext& ctx) {
  const std::string_view producer = ctx.args().bytes(2);
  const std::string_view token = ctx.args().bytes(3);
  const Id id = to_id(ctx.args().bytes(4));
  if (producer.empty()) throw CommandError("ERR producer ID must be non-empty");
  if (token.empty()) throw CommandError("ERR idempotent ID must be non-empty");
  auto stream = ctx.open<Stream>(1, Lookup::kWrite);
  if (!stream.exists()) throw CommandError(errors::kNoSuchKey);
  if (!stream.contains(id)) throw CommandError("ERR No such message in stream");

  const std::optional<Id> known = Tokens(stream, ctx.unit().now()).find(producer, token);
  // When it was logged, the known one had expired.
  if (known && known != id && !ctx.unit().replaying()) {
    throw CommandError("ERR IID already exists for this producer with a different stream ID");
  }
  if (known != id) record_token(ctx, stream, producer, token, id);
  ctx.notify_nothing();
  ctx.reply().ok();
}

}  // namespace spillway::streams
