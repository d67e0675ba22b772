#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "commands/families.h"
#include "commands/filters/chunk_transfer.h"
#include "commands/filters/filter_requests.h"
#include "commands/zset/doubles.h"
#include "values/filters/bloom_filter.h"

namespace spillway {
namespace filters {
namespace {

using Parameters = BloomFilter::Parameters;

constexpr double kErrorRateMax = 0.25;

Parameters default_parameters(const Settings& settings) {
  return {settings.bloom_error_rate, settings.bloom_initial_size, settings.bloom_expansion};
}

// The log names every parameter, since it may be replayed under other settings.
void create(CommandContext& ctx, BloomFilter& filter, Parameters parameters) {
  parameters.error = std::min(parameters.error, kErrorRateMax);
  if (!filter.create(parameters)) throw CommandError(kTooLarge);
  const std::string_view key = ctx.args().bytes(1);
  const DoubleText error(parameters.error);
  const Decimal capacity(parameters.capacity);
  if (parameters.expansion == 0) {
    return ctx.log_as({"BF.RESERVE", key, error, capacity, "NONSCALING"});
  }
  ctx.log_as({"BF.RESERVE", key, error, capacity, "EXPANSION", Decimal(parameters.expansion)});
}

void reserve(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() > 7) refuse_arity(args);
  Parameters parameters = default_parameters(ctx.settings());
  parameters.error = to_double(args.bytes(2), "ERR bad error rate");
  if (!parse_share(args.bytes(2))) {
    throw CommandError("ERR error rate must be in the range (0.000000, 1.000000)");
  }
  const std::int64_t capacity = args.integer(3, "ERR bad capacity");
  if (capacity < 1 || capacity > kCapacityMax) {
    throw CommandError(fmt::format("ERR capacity must be in the range [1, {}]", kCapacityMax));
  }
  parameters.capacity = static_cast<std::uint64_t>(capacity);

  const bool nonscaling = args.mentions(4, "nonscaling");
  if (nonscaling) parameters.expansion = 0;
  if (const std::size_t option = find_keyword(args, 4, "expansion"); option < args.size()) {
    if (option + 1 == args.size()) throw CommandError("ERR no expansion");
    if (args.integer(option + 1, "ERR bad expansion") != 0 && nonscaling) {
      throw CommandError("Nonscaling filters cannot expand");
    }
    parameters.expansion = static_cast<std::uint32_t>(
        args.integer(option + 1, kExpansions, "ERR expansion must be in the range [0, 32768]"));
  }
  auto filter = open_new<BloomFilter>(ctx, kExists);
  create(ctx, filter, parameters);
  ctx.reply().ok();
}

const char* refusal_for(Addition addition) {
  if (addition == Addition::kFull) return "ERR non scaling filter is full";
  return addition == Addition::kTooLarge ? "ERR problem inserting into filter" : nullptr;
}

// The newest layer takes the items, and after it those that the filter grows.
void check_room_in(CommandContext& ctx, const BloomLayer& newest, std::uint32_t expansion,
                   std::size_t items) {
  const double capacity = static_cast<double>(newest.capacity);
  const bool grows = newest.items + items > newest.capacity;
  const double grown_capacity = grows ? (capacity + static_cast<double>(items)) * expansion : 0;
  check_room(ctx, items * newest.hashes, (capacity + grown_capacity) * newest.bits_per_item / 8);
}

// Without `parameters`, the filter must exist.
void add_items(CommandContext& ctx, Items items, Answers answers, const Parameters* parameters) {
  auto filter = ctx.open<BloomFilter>(1, Lookup::kWrite);
  if (!filter.exists()) {
    if (parameters == nullptr) throw CommandError(kNotFound);
    const std::optional<BloomLayer> first =
        BloomLayer::sized_for(static_cast<double>(parameters->capacity), parameters->error);
    if (first) check_room_in(ctx, *first, parameters->expansion, items.size());
    create(ctx, filter, *parameters);
    ctx.log_as(ctx.args().words());
  } else if (answers == Answers::kMany) {
    check_room_in(ctx, filter.layer(filter.layers() - 1), filter.scales() ? filter.expansion() : 0,
                  items.size());
  }
  if (answers == Answers::kOne) {
    const Addition addition = filter.add(items.front());
    if (const char* const refusal = refusal_for(addition)) throw CommandError(refusal);
    return ctx.reply().boolean(addition == Addition::kAdded);
  }

  // The reply ends at the first item that finds the filter full.
  const bool may_end_early = !filter.scales();
  may_end_early ? ctx.reply().begin_array() : ctx.reply().array(items.size());
  std::size_t done = 0;
  for (Addition addition{}; done < items.size() && addition != Addition::kFull; ++done) {
    addition = filter.add(items[done]);
    const char* const refusal = refusal_for(addition);
    refusal != nullptr ? ctx.reply().error(refusal)
                       : ctx.reply().boolean(addition == Addition::kAdded);
  }
  if (may_end_early) ctx.reply().end_array(done);
}

template <Answers kAnswers>
void add(CommandContext& ctx) {
  const Parameters parameters = default_parameters(ctx.settings());
  add_items(ctx, ctx.args().words().subspan(2), kAnswers, &parameters);
}

void insert(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  std::size_t next = 2;
  const auto take = [&] {
    if (next == args.size()) refuse_arity(args);
    return args.bytes(next++);
  };
  Parameters parameters = default_parameters(ctx.settings());
  bool creates = true;
  bool scales = true;
  for (std::string_view word = take(); letter_of(word, 0) != 'i'; word = take()) {
    const char initial = letter_of(word, 0);
    if (initial == 'e' && letter_of(word, 1) == 'r') {
      const std::optional<double> error = parse_share(take());
      if (!error) throw CommandError("Bad error rate");
      parameters.error = *error;
    } else if (initial == 'e') {
      parameters.expansion =
          static_cast<std::uint32_t>(to_integer(take(), kExpansions, "Bad expansion"));
    } else if (initial == 'c') {
      parameters.capacity =
          static_cast<std::uint64_t>(to_integer(take(), {1, kCapacityMax}, "Bad capacity"));
    } else if (initial == 'n') {
      (letter_of(word, 2) == 'c' ? creates : scales) = false;
    } else {
      throw CommandError("Unknown argument received");
    }
  }
  if (next == args.size()) refuse_arity(args);
  if (!scales) parameters.expansion = 0;
  add_items(ctx, args.words().subspan(next), Answers::kMany, creates ? &parameters : nullptr);
}

void cardinality(CommandContext& ctx) {
  ctx.reply().count(ctx.open<BloomFilter>(1, Lookup::kRead).items());
}

void info(CommandContext& ctx) {
  // What RedisBloom counts besides the bits.
  constexpr std::uint64_t kFilterOverhead = 32;
  constexpr std::uint64_t kLayerOverhead = 64;
  if (ctx.args().size() > 3) refuse_arity(ctx.args());
  const auto filter = open_existing<BloomFilter>(ctx, Lookup::kRead, kNotFound);
  std::uint64_t capacity = 0;
  for (std::size_t index = 0; index < filter.layers(); ++index) {
    capacity += filter.layer(index).capacity;
  }
  const std::pair<std::string_view, Figure> figures[] = {
      {"capacity", {"Capacity", capacity}},
      {"size", {"Size", kFilterOverhead + kLayerOverhead * filter.layers() + filter.bytes()}},
      {"filters", {"Number of filters", filter.layers()}},
      {"items", {"Number of items inserted", filter.items()}},
      {"expansion",
       {"Expansion rate",
        filter.scales() ? std::optional<std::uint64_t>(filter.expansion()) : std::nullopt}}};

  resp::ReplyWriter& reply = ctx.reply();
  if (ctx.args().size() == 2) {
    reply.map(std::size(figures));
    for (const auto& [keyword, figure] : figures) reply_named_figure(reply, figure);
    return;
  }
  for (const auto& [keyword, figure] : figures) {
    if (!ctx.args().is(2, keyword)) continue;
    reply.resp3() ? reply.map(1) : reply.array(1);
    return reply.resp3() ? reply_named_figure(reply, figure) : reply_figure(reply, figure);
  }
  throw CommandError("Invalid information value");
}

void debug(CommandContext& ctx) {
  const auto filter = open_existing<BloomFilter>(ctx, Lookup::kRead, kNotFound);
  const int hash_bits = (filter.options() & BloomFilter::kWideHash) != 0 ? 64 : 32;
  ctx.reply().array(1 + filter.layers());
  ctx.reply().bulk(fmt::format("size:{}", filter.items()));
  for (std::size_t index = 0; index < filter.layers(); ++index) {
    const BloomLayer layer = filter.layer(index);
    ctx.reply().bulk(fmt::format(
        "bytes:{} bits:{} hashes:{} hashwidth:{} capacity:{} size:{} ratio:{:g}", layer.bits / 8,
        layer.bits, layer.hashes, hash_bits, layer.capacity, layer.items, double{layer.error}));
  }
}

constexpr CommandSpec kCommands[] = {
    {.name = "bf.reserve",
     .arity = -4,
     .flags = kGrows,
     .acl = Acl::kBloom,
     .keys = {key_at(1, Access::kInsert)},
     .handler = reserve,
     .since = "1.0.0",
     .summary = "Creates a Bloom filter.",
     .usage = "<key> <error-rate> <capacity> [EXPANSION <factor>] [NONSCALING]"},
    {.name = "bf.add",
     .arity = 3,
     .flags = kGrows,
     .acl = Acl::kBloom,
     .keys = {key_at(1, Access::kInsert)},
     .handler = add<Answers::kOne>,
     .since = "1.0.0",
     .summary = "Adds an item to a Bloom filter, which it creates if need be.",
     .usage = "<key> <item>"},
    {.name = "bf.madd",
     .arity = -3,
     .flags = kGrows,
     .acl = Acl::kBloom,
     .keys = {key_at(1, Access::kInsert)},
     .handler = add<Answers::kMany>,
     .since = "1.0.0",
     .summary = "Adds items to a Bloom filter, which it creates if need be.",
     .usage = "<key> <item> [<item> ...]"},
    {.name = "bf.insert",
     .arity = -4,
     .flags = kGrows,
     .acl = Acl::kBloom,
     .keys = {key_at(1, Access::kInsert)},
     .handler = insert,
     .since = "1.0.0",
     .summary = "Adds items to a Bloom filter, with options for creating it.",
     .usage = "<key> [CAPACITY <capacity>] [ERROR <error-rate>] [EXPANSION <factor>] [NOCREATE] "
              "[NONSCALING] ITEMS <item> [<item> ...]"},
    {.name = "bf.exists",
     .arity = 3,
     .flags = kReads | Flag::kFast,
     .acl = Acl::kBloom,
     .keys = {key_at(1, Access::kRead)},
     .handler = exists<BloomFilter, Answers::kOne>,
     .since = "1.0.0",
     .summary = "Tells whether a Bloom filter may hold an item.",
     .usage = "<key> <item>"},
    {.name = "bf.mexists",
     .arity = -3,
     .flags = kReads | Flag::kFast,
     .acl = Acl::kBloom,
     .keys = {key_at(1, Access::kRead)},
     .handler = exists<BloomFilter, Answers::kMany>,
     .since = "1.0.0",
     .summary = "Tells whether a Bloom filter may hold each of some items.",
     .usage = "<key> <item> [<item> ...]"},
    {.name = "bf.card",
     .arity = 2,
     .flags = kReads | Flag::kFast,
     .acl = Acl::kBloom,
     .keys = {key_at(1, Access::kMetadata)},
     .handler = cardinality,
     .since = "2.4.4",
     .summary = "Counts the items that were new to a Bloom filter.",
     .usage = "<key>"},
    {.name = "bf.info",
     .arity = -2,
     .flags = kReads | Flag::kFast,
     .acl = Acl::kBloom,
     .keys = {key_at(1, Access::kMetadata)},
     .handler = info,
     .since = "1.0.0",
     .summary = "Describes a Bloom filter.",
     .usage = "<key> [CAPACITY | SIZE | FILTERS | ITEMS | EXPANSION]"},
    {.name = "bf.debug",
     .arity = 2,
     .flags = kReads | Flag::kFast,
     .acl = Acl::kBloom,
     .keys = {key_at(1, Access::kMetadata)},
     .handler = debug,
     .since = "1.0.0",
     .summary = "Describes each layer of a Bloom filter.",
     .usage = "<key>"},
    {.name = "bf.scandump",
     .arity = 3,
     .flags = kReads | Flag::kFast,
     .acl = Acl::kBloom,
     .keys = {key_at(1, Access::kRead)},
     .handler = dump_bloom_chunk,
     .since = "1.0.0",
     .summary = "Reads the next chunk of a Bloom filter, for BF.LOADCHUNK.",
     .usage = "<key> <position>"},
    {.name = "bf.loadchunk",
     .arity = 4,
     .flags = kGrows,
     .acl = Acl::kBloom,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = load_bloom_chunk,
     .since = "1.0.0",
     .summary = "Restores a chunk that BF.SCANDUMP gave.",
     .usage = "<key> <position> <bytes>"},
};

}  // namespace
}  // namespace filters

std::span<const CommandSpec> bloom_commands() { return filters::kCommands; }

}  // namespace spillway
