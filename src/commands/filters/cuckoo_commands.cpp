#include <fmt/core.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "commands/activity/memory_figures.h"
#include "commands/families.h"
#include "commands/filters/chunk_transfer.h"
#include "commands/filters/filter_requests.h"
#include "commands/server_control.h"
#include "values/filters/cuckoo_filter.h"

namespace spillway {
namespace filters {
namespace {

struct Parameters {
  explicit Parameters(const Settings& settings)
      : capacity(static_cast<std::int64_t>(settings.cuckoo_initial_size)),
        bucket_size(settings.cuckoo_bucket_size),
        kicks_max(settings.cuckoo_max_iterations),
        expansion(settings.cuckoo_expansion) {}

  bool capacity_valid() const { return capacity >= 2 * bucket_size && capacity <= kCapacityMax; }

  std::int64_t capacity;
  std::int64_t bucket_size;
  std::int64_t kicks_max;
  std::int64_t expansion;
};

// How many of one item a command lets the filter hold.
enum class Copies : std::uint8_t { kOne, kMany };

// The log names every parameter, since it may be replayed under other settings.
void create(CommandContext& ctx, CuckooFilter& filter, const Parameters& parameters) {
  if (!parameters.capacity_valid()) throw CommandError("ERR Could not create filter");
  const auto [capacity, bucket_size, kicks_max, expansion] = parameters;
  filter.create({.buckets = std::bit_ceil(static_cast<std::uint64_t>(capacity / bucket_size)),
                 .bucket_size = static_cast<std::uint16_t>(bucket_size),
                 .kicks_max = static_cast<std::uint16_t>(kicks_max),
                 .expansion = expansion == 0
                                  ? std::uint16_t{0}
                                  : std::bit_ceil(static_cast<std::uint16_t>(expansion))});
  ctx.log_as({"CF.RESERVE", ctx.args().bytes(1), Decimal(capacity), "BUCKETSIZE",
              Decimal(bucket_size), "MAXITERATIONS", Decimal(kicks_max), "EXPANSION",
              Decimal(expansion)});
}

void read_option(const Arguments& args, std::string_view name, IntegerRange range,
                 std::int64_t& value) {
  const std::size_t option = find_keyword(args, 3, name);
  if (option == args.size()) return;
  const std::optional<std::int64_t> number =
      option + 1 < args.size() ? parse_integer(args.bytes(option + 1)) : std::nullopt;
  if (!number) throw CommandError(fmt::format("Couldn't parse {}", name));
  if (*number < range.min || *number > range.max) {
    throw CommandError(
        fmt::format("{}: value must be in the range [{}, {}]", name, range.min, range.max));
  }
  value = *number;
}

void reserve(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() % 2 == 0) refuse_arity(args);
  Parameters parameters(ctx.settings());
  parameters.capacity = args.integer(2, "Bad capacity");
  read_option(args, "MAXITERATIONS", {1, 65535}, parameters.kicks_max);
  read_option(args, "BUCKETSIZE", {1, CuckooHeader::kBucketSizeMax}, parameters.bucket_size);
  read_option(args, "EXPANSION", kExpansions, parameters.expansion);
  if (!parameters.capacity_valid()) {
    throw CommandError(
        fmt::format("Capacity must be in the range [2 * BUCKETSIZE, {}]", kCapacityMax));
  }
  auto filter = open_new<CuckooFilter>(ctx, kExists);
  create(ctx, filter, parameters);
  ctx.reply().ok();
}

// Without `parameters`, the filter must exist.
void prepare_to_add(CommandContext& ctx, Opened<CuckooFilter>& filter,
                    const Parameters* parameters) {
  if (!filter.exists()) {
    if (parameters == nullptr) throw CommandError(kNotFound);
    create(ctx, filter, *parameters);
    ctx.log_as(ctx.args().words());
  } else if (filter.layers() >= ctx.settings().cuckoo_max_expansions && !ctx.unit().replaying()) {
    throw CommandError("Maximum expansions reached");
  }
}

Addition add_item(CuckooFilter& filter, std::string_view item, Copies copies) {
  return copies == Copies::kOne && filter.contains(item) ? Addition::kPresent : filter.add(item);
}

template <Copies kCopies>
void add(CommandContext& ctx) {
  const Parameters parameters(ctx.settings());
  auto filter = ctx.open<CuckooFilter>(1, Lookup::kWrite);
  prepare_to_add(ctx, filter, &parameters);
  const Addition addition = add_item(filter, ctx.args().bytes(2), kCopies);
  if (addition == Addition::kFull) throw CommandError("Filter is full");
  if (addition == Addition::kTooLarge) throw CommandError("ERR Insufficient memory");
  ctx.reply().boolean(addition == Addition::kAdded);
}

template <Copies kCopies>
void insert(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  std::size_t next = 2;
  const auto take = [&] {
    if (next == args.size()) refuse_arity(args);
    return args.bytes(next++);
  };
  Parameters parameters(ctx.settings());
  bool creates = true;
  for (char initial = letter_of(take(), 0); initial != 'i'; initial = letter_of(take(), 0)) {
    if (initial == 'n') {
      creates = false;
      continue;
    }
    if (initial != 'c') throw CommandError("Unknown argument received");
    parameters.capacity = to_integer(take(), "Bad capacity");
    if (!parameters.capacity_valid() && !ctx.unit().replaying()) {
      throw CommandError(
          fmt::format("Capacity must be in the range [cf-bucket-size * 2, {}]", kCapacityMax));
    }
  }
  if (next == args.size()) refuse_arity(args);

  auto filter = ctx.open<CuckooFilter>(1, Lookup::kWrite);
  prepare_to_add(ctx, filter, creates ? &parameters : nullptr);
  resp::ReplyWriter& reply = ctx.reply();
  reply.array(args.size() - next);
  for (const std::string_view item : args.words().subspan(next)) {
    const Addition addition = add_item(filter, item, kCopies);
    if (kCopies == Copies::kMany && reply.resp3()) {
      reply.boolean(addition == Addition::kAdded);
    } else if (addition == Addition::kAdded) {
      reply.integer(1);
    } else {
      reply.integer(addition == Addition::kPresent ? 0 : -1);
    }
  }
}

void count(CommandContext& ctx) {
  const auto filter = open_if_any<CuckooFilter>(ctx, Lookup::kRead);
  ctx.reply().count(filter ? filter->count(ctx.args().bytes(2)) : 0);
}

void remove_item(CommandContext& ctx) {
  auto filter = open_if_any<CuckooFilter>(ctx, Lookup::kWrite);
  if (!filter) throw CommandError("Not found");
  ctx.reply().boolean(filter->remove(ctx.args().bytes(2)));
}

void compact(CommandContext& ctx) {
  auto filter = open_if_any<CuckooFilter>(ctx, Lookup::kWrite);
  if (!filter) throw CommandError("Cuckoo filter was not found");
  // It may change every page, and changed pages cannot spill before the command has ended.
  if (filter->layers() > 1 && !ctx.unit().replaying() &&
      filter->header().bytes() > ctx.server().measure_memory(ctx.unit()).limit_bytes / 2) {
    throw CommandError("ERR a filter larger than half of maxmemory cannot be compacted");
  }
  filter->compact();
  ctx.reply().ok();
}

void info(CommandContext& ctx) {
  // What RedisBloom counts besides the buckets.
  constexpr std::uint64_t kFilterOverhead = 40;
  constexpr std::uint64_t kLayerOverhead = 16;
  const CuckooHeader header = open_existing<CuckooFilter>(ctx, Lookup::kRead, kNotFound).header();
  reply_figures(ctx.reply(),
                {{"Size", kFilterOverhead + kLayerOverhead * header.layers + header.bytes()},
                 {"Number of buckets", header.buckets},
                 {"Number of filters", header.layers},
                 {"Number of items inserted", header.items},
                 {"Number of items deleted", header.deletions},
                 {"Bucket size", header.bucket_size},
                 {"Expansion rate", header.expansion},
                 {"Max iterations", header.kicks_max}});
}

void debug(CommandContext& ctx) {
  const CuckooHeader header = open_existing<CuckooFilter>(ctx, Lookup::kRead, kNotFound).header();
  ctx.reply().bulk(fmt::format(
      "bktsize:{} buckets:{} items:{} deletes:{} filters:{} max_iterations:{} expansion:{}",
      header.bucket_size, header.buckets, header.items, header.deletions, header.layers,
      header.kicks_max, header.expansion));
}

constexpr CommandSpec kCommands[] = {
    {.name = "cf.reserve",
     .arity = -3,
     .flags = kGrows,
     .acl = Acl::kCuckoo,
     .keys = {key_at(1, Access::kInsert)},
     .handler = reserve,
     .since = "1.0.0",
     .summary = "Creates a cuckoo filter.",
     .usage = "<key> <capacity> [BUCKETSIZE <size>] [MAXITERATIONS <kicks>] [EXPANSION <factor>]"},
    {.name = "cf.add",
     .arity = 3,
     .flags = kGrows,
     .acl = Acl::kCuckoo,
     .keys = {key_at(1, Access::kInsert)},
     .handler = add<Copies::kMany>,
     .since = "1.0.0",
     .summary = "Adds an item to a cuckoo filter, which it creates if need be.",
     .usage = "<key> <item>"},
    {.name = "cf.addnx",
     .arity = 3,
     .flags = kGrows,
     .acl = Acl::kCuckoo,
     .keys = {key_at(1, Access::kInsert)},
     .handler = add<Copies::kOne>,
     .since = "1.0.0",
     .summary = "Adds an item to a cuckoo filter that does not seem to hold it.",
     .usage = "<key> <item>"},
    {.name = "cf.insert",
     .arity = -4,
     .flags = kGrows,
     .acl = Acl::kCuckoo,
     .keys = {key_at(1, Access::kInsert)},
     .handler = insert<Copies::kMany>,
     .since = "1.0.0",
     .summary = "Adds items to a cuckoo filter, with options for creating it.",
     .usage = "<key> [CAPACITY <capacity>] [NOCREATE] ITEMS <item> [<item> ...]"},
    {.name = "cf.insertnx",
     .arity = -4,
     .flags = kGrows,
     .acl = Acl::kCuckoo,
     .keys = {key_at(1, Access::kInsert)},
     .handler = insert<Copies::kOne>,
     .since = "1.0.0",
     .summary = "Adds the items that a cuckoo filter does not seem to hold.",
     .usage = "<key> [CAPACITY <capacity>] [NOCREATE] ITEMS <item> [<item> ...]"},
    {.name = "cf.exists",
     .arity = 3,
     .flags = kReads | Flag::kFast,
     .acl = Acl::kCuckoo,
     .keys = {key_at(1, Access::kRead)},
     .handler = exists<CuckooFilter, Answers::kOne>,
     .since = "1.0.0",
     .summary = "Tells whether a cuckoo filter may hold an item.",
     .usage = "<key> <item>"},
    {.name = "cf.mexists",
     .arity = -3,
     .flags = kReads | Flag::kFast,
     .acl = Acl::kCuckoo,
     .keys = {key_at(1, Access::kRead)},
     .handler = exists<CuckooFilter, Answers::kMany>,
     .since = "1.0.0",
     .summary = "Tells whether a cuckoo filter may hold each of some items.",
     .usage = "<key> <item> [<item> ...]"},
    {.name = "cf.count",
     .arity = 3,
     .flags = kReads | Flag::kFast,
     .acl = Acl::kCuckoo,
     .keys = {key_at(1, Access::kRead)},
     .handler = count,
     .since = "1.0.0",
     .summary = "Estimates how many times a cuckoo filter holds an item.",
     .usage = "<key> <item>"},
    {.name = "cf.del",
     .arity = 3,
     .flags = Flag::kWrite | Flag::kModule | Flag::kFast,
     .acl = Acl::kCuckoo,
     .keys = {key_at(1, Access::kDelete)},
     .handler = remove_item,
     .since = "1.0.0",
     .summary = "Removes one occurrence of an item from a cuckoo filter.",
     .usage = "<key> <item>"},
    {.name = "cf.compact",
     .arity = 2,
     .flags = Flag::kWrite | Flag::kModule,
     .acl = Acl::kCuckoo,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = compact,
     .since = "1.0.0",
     .summary = "Moves the items of a cuckoo filter into as few layers as it can.",
     .usage = "<key>"},
    {.name = "cf.info",
     .arity = 2,
     .flags = kReads | Flag::kFast,
     .acl = Acl::kCuckoo,
     .keys = {key_at(1, Access::kMetadata)},
     .handler = info,
     .since = "1.0.0",
     .summary = "Describes a cuckoo filter.",
     .usage = "<key>"},
    {.name = "cf.debug",
     .arity = 2,
     .flags = kReads | Flag::kFast,
     .acl = Acl::kCuckoo,
     .keys = {key_at(1, Access::kMetadata)},
     .handler = debug,
     .since = "1.0.0",
     .summary = "Describes a cuckoo filter in one line.",
     .usage = "<key>"},
    {.name = "cf.scandump",
     .arity = 3,
     .flags = kReads | Flag::kFast,
     .acl = Acl::kCuckoo,
     .keys = {key_at(1, Access::kRead)},
     .handler = dump_cuckoo_chunk,
     .since = "1.0.0",
     .summary = "Reads the next chunk of a cuckoo filter, for CF.LOADCHUNK.",
     .usage = "<key> <position>"},
    {.name = "cf.loadchunk",
     .arity = 4,
     .flags = kGrows,
     .acl = Acl::kCuckoo,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = load_cuckoo_chunk,
     .since = "1.0.0",
     .summary = "Restores a chunk that CF.SCANDUMP gave.",
     .usage = "<key> <position> <bytes>"},
};

}  // namespace
}  // namespace filters

std::span<const CommandSpec> cuckoo_commands() { return filters::kCommands; }

}  // namespace spillway
