#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "commands/families.h"
#include "commands/filters/filter_requests.h"
#include "values/filters/count_min_sketch.h"

namespace spillway {
namespace filters {
namespace {

using Header = CountMinSketch::Header;

constexpr const char* kMissing = "CMS: key does not exist";
constexpr const char* kInvalid = "CMS: invalid init arguments";
constexpr std::int64_t kIntegerMax = std::numeric_limits<std::int64_t>::max();
constexpr std::uint8_t kFirstSource = 3;

Header dimensions_given(const Arguments& args) {
  return {static_cast<std::uint64_t>(args.integer(2, {.min = 1}, "CMS: invalid width")),
          static_cast<std::uint64_t>(args.integer(3, {.min = 1}, "CMS: invalid depth"))};
}

Header dimensions_for_error(const Arguments& args) {
  const std::optional<double> error = parse_share(args.bytes(2));
  if (!error) throw CommandError("CMS: invalid overestimation value");
  const std::optional<double> probability = parse_share(args.bytes(3));
  if (!probability) throw CommandError("CMS: invalid prob value");
  const double width = std::ceil(2 / *error);
  // In single precision, to round as RedisBloom does.
  const float depth = std::ceil(std::log10(static_cast<float>(*probability)) / std::log10(0.5F));
  if (width >= static_cast<double>(kIntegerMax) || depth < 1 || !std::isfinite(depth)) {
    throw CommandError(kInvalid);
  }
  return {static_cast<std::uint64_t>(width), static_cast<std::uint64_t>(depth)};
}

template <Header (*kDimensions)(const Arguments&)>
void create(CommandContext& ctx) {
  const Key key = ctx.key(1, Lookup::kWrite);
  if (key.exists()) throw CommandError("CMS: key already exists");
  const Header header = kDimensions(ctx.args());
  if (header.width > kIntegerMax / header.depth) throw CommandError(kInvalid);
  if (!header.valid()) throw CommandError("CMS: Insufficient memory to create the key");
  Opened<CountMinSketch>(key).create(header);
  ctx.log_as({"CMS.INITBYDIM", ctx.args().bytes(1), Decimal(header.width), Decimal(header.depth)});
  ctx.reply().ok();
}

void increment(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() % 2 == 1) refuse_arity(args);
  auto sketch = open_existing<CountMinSketch>(ctx, Lookup::kWrite, kMissing);
  for (std::size_t index = 3; index < args.size(); index += 2) {
    if (args.integer(index, "CMS: Cannot parse number") < 0) {
      throw CommandError("CMS: Number cannot be negative");
    }
  }
  check_room(ctx, (args.size() / 2 - 1) * sketch.header().depth,
             static_cast<double>(sketch.array().size()));
  ctx.reply().array(args.size() / 2 - 1);
  for (std::size_t index = 2; index < args.size(); index += 2) {
    const CountMinSketch::Counter count =
        sketch.add(args.bytes(index), static_cast<std::uint64_t>(args.integer(index + 1)));
    count == CountMinSketch::kCounterMax ? ctx.reply().error("CMS: INCRBY overflow")
                                         : ctx.reply().count(count);
  }
}

void query(CommandContext& ctx) {
  const auto sketch = open_existing<CountMinSketch>(ctx, Lookup::kRead, kMissing);
  const Items items = ctx.args().words().subspan(2);
  ctx.reply().array(items.size());
  for (const std::string_view item : items) ctx.reply().count(sketch.count(item));
}

std::size_t count_sources(const Arguments& args) {
  const std::int64_t given = args.integer(2, "CMS: invalid numkeys");
  if (given <= 0) throw CommandError("CMS: Number of keys must be positive");
  const auto count = static_cast<std::size_t>(given);
  const std::size_t keyword = find_keyword(args, kFirstSource, "weights");
  if (keyword == args.size()) {
    if (keyword != kFirstSource + count) throw CommandError("CMS: wrong number of keys");
  } else if (keyword != kFirstSource + count || args.size() != keyword + 1 + count) {
    throw CommandError("CMS: wrong number of keys/weights");
  }
  return count;
}

void merge(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  const auto target = open_existing<CountMinSketch>(ctx, Lookup::kWrite, kMissing);
  const std::size_t count = count_sources(args);
  const bool weighted = args.size() > kFirstSource + count;
  std::deque<Opened<CountMinSketch>> sources;
  std::vector<CountMinSketch::Term> terms;
  for (std::size_t index = kFirstSource; index < kFirstSource + count; ++index) {
    const std::int64_t weight =
        weighted ? args.integer(index + count + 1, "CMS: invalid weight value") : 1;
    const auto& source = sources.emplace_back(ctx.key(index, ValueType::kCountMin, Lookup::kRead));
    if (!source.exists()) throw CommandError(kMissing);
    if (source.header().width != target.header().width ||
        source.header().depth != target.header().depth) {
      throw CommandError("CMS: width/depth is not equal");
    }
    terms.push_back({&source, weight});
  }
  Drafted<CountMinSketch> sum(ctx.unit());
  if (!sum.create_as_sum(terms)) throw CommandError("CMS: MERGE overflow");
  sum.draft().store_in(target.key(), target.key().expiry());
  ctx.reply().ok();
}

void info(CommandContext& ctx) {
  const Header header = open_existing<CountMinSketch>(ctx, Lookup::kRead, kMissing).header();
  reply_figures(ctx.reply(),
                {{"width", header.width}, {"depth", header.depth}, {"count", header.total}});
}

constexpr CommandSpec kCommands[] = {
    {.name = "cms.initbydim",
     .arity = 4,
     .flags = kGrows,
     .acl = Acl::kCountMin,
     .keys = {key_at(1, Access::kInsert)},
     .handler = create<dimensions_given>,
     .since = "2.0.0",
     .summary = "Creates a count-min sketch of a width and a depth.",
     .usage = "<key> <width> <depth>"},
    {.name = "cms.initbyprob",
     .arity = 4,
     .flags = kGrows,
     .acl = Acl::kCountMin,
     .keys = {key_at(1, Access::kInsert)},
     .handler = create<dimensions_for_error>,
     .since = "2.0.0",
     .summary = "Creates a count-min sketch that exceeds an error only with some probability.",
     .usage = "<key> <error> <probability>"},
    {.name = "cms.incrby",
     .arity = -4,
     .flags = kGrows,
     .acl = Acl::kCountMin,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .handler = increment,
     .since = "2.0.0",
     .summary = "Adds to the counts of items in a count-min sketch.",
     .usage = "<key> <item> <increment> [<item> <increment> ...]"},
    {.name = "cms.query",
     .arity = -3,
     .flags = kReads,
     .acl = Acl::kCountMin,
     .keys = {key_at(1, Access::kRead)},
     .handler = query,
     .since = "2.0.0",
     .summary = "Estimates the counts of items in a count-min sketch.",
     .usage = "<key> <item> [<item> ...]"},
    {.name = "cms.merge",
     .arity = -4,
     .flags = kGrows,
     .acl = Acl::kCountMin,
     .keys = {key_at(1, Access::kUpdate), counted_keys(kFirstSource, Access::kRead)},
     .handler = merge,
     .since = "2.0.0",
     .summary = "Replaces the counts of a count-min sketch with a weighted sum of others.",
     .usage = "<destination> <numkeys> <source> [<source> ...] [WEIGHTS <weight> [<weight> ...]]"},
    {.name = "cms.info",
     .arity = 2,
     .flags = kReads,
     .acl = Acl::kCountMin,
     .keys = {key_at(1, Access::kMetadata)},
     .handler = info,
     .since = "2.0.0",
     .summary = "Describes a count-min sketch.",
     .usage = "<key>"},
};

}  // namespace
}  // namespace filters

std::span<const CommandSpec> count_min_commands() { return filters::kCommands; }

}  // namespace spillway
