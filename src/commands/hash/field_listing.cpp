#include "commands/hash/field_listing.h"

#include <cstdint>

#include "commands/hash/hash_access.h"
#include "commands/sampling.h"
#include "commands/scan_options.h"

namespace spillway {
namespace {

template <bool kNames, bool kValues>
void list_all(CommandContext& ctx) {
  const auto hash = read_hash(ctx);
  const std::uint64_t size = hash.size();
  resp::ReplyWriter& reply = ctx.reply();
  (kNames && kValues) ? reply.map(size) : reply.array(size);
  hash.visit(0, size, [&](const Hash::Item& item) {
    if constexpr (kNames) reply.bulk(item.name);
    if constexpr (kValues) reply.bulk(item.value());
  });
}

void reply_random_name(CommandContext& ctx) {
  const auto hash = read_hash(ctx);
  if (!hash.exists()) return ctx.reply().null();
  hash.visit(ctx.unit().random().below(hash.size()), 1,
             [&](const Hash::Item& item) { ctx.reply().bulk(item.name); });
}

}  // namespace

void hgetall(CommandContext& ctx) { list_all</*kNames=*/true, /*kValues=*/true>(ctx); }
void hkeys(CommandContext& ctx) { list_all</*kNames=*/true, /*kValues=*/false>(ctx); }
void hvals(CommandContext& ctx) { list_all</*kNames=*/false, /*kValues=*/true>(ctx); }

void hscan(CommandContext& ctx) {
  const std::uint64_t start = to_cursor(ctx.args().bytes(2));
  const auto hash = read_hash(ctx);
  // Redis does not look at the options if the key is missing.
  const ScanOptions options =
      hash.exists() ? parse_scan_options(ctx.args(), 3, Hash::kType) : ScanOptions();
  reply_scan(ctx, start, options.count,
             [&](std::uint64_t cursor, std::uint64_t count, AddElement add) {
               return hash.scan(cursor, count, [&](const Hash::Item& item) {
                 if (!options.matches(item.name)) return;
                 add(item.name);
                 if (!options.no_values) add(item.value());
               });
             });
}

void hrandfield(CommandContext& ctx) {
  if (ctx.args().size() == 2) return reply_random_name(ctx);
  const SampleRequest request = parse_sample_request(ctx.args(), 2, "withvalues");
  const auto hash = read_hash(ctx);
  const std::uint64_t size = hash.size();
  const Sample sample = request.of(size);
  resp::ReplyWriter& reply = ctx.reply();
  reply.array(request.with && !reply.resp3() ? 2 * sample.count : sample.count);
  const auto reply_item = [&](const Hash::Item& item) {
    if (request.with && reply.resp3()) reply.array(2);
    reply.bulk(item.name);
    if (request.with) reply.bulk(item.value());
  };
  if (sample.count == size && !sample.repeats) return hash.visit(0, size, reply_item);
  visit_sample(ctx, size, sample, [&](std::uint64_t rank) {
    std::size_t bytes = 0;
    hash.visit(rank, 1, [&](const Hash::Item& item) {
      reply_item(item);
      bytes = item.name.size() + (request.with ? item.value().size() : 0);
    });
    return bytes;
  });
}

}  // namespace spillway
