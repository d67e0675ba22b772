#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "commands/families.h"
#include "commands/filters/filter_requests.h"
#include "commands/zset/doubles.h"
#include "keyspace/sorter.h"
#include "values/filters/top_k.h"
#include "values/tree_key.h"

namespace spillway {
namespace filters {
namespace {

constexpr const char* kMissing = "TopK: key does not exist";
constexpr std::uint32_t kNumberMax = std::numeric_limits<std::uint32_t>::max();

void reserve(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() != 3 && args.size() != 6) refuse_arity(args);
  const Key key = ctx.key(1, Lookup::kWrite);
  if (key.exists()) throw CommandError("TopK: key already exists");
  const auto dimension = [&](std::size_t index, const char* error) {
    return static_cast<std::uint64_t>(args.integer(index, {1, kNumberMax}, error));
  };
  TopK::Header header = {.k = dimension(2, "TopK: invalid k")};
  if (args.size() == 6) {
    header.width = dimension(3, "TopK: invalid width");
    header.depth = dimension(4, "TopK: invalid depth");
    header.decay = parse_double(args.bytes(5)).value_or(0);
    if (header.decay <= 0 || header.decay > 1) {
      throw CommandError("TopK: invalid decay value. must be '<= 1' & '> 0'");
    }
  }
  if (!header.valid()) throw CommandError("ERR Insufficient memory to create topk data structure");
  Opened<TopK>(key).set_header(header);
  ctx.reply().ok();
}

Opened<TopK> open_to_add(CommandContext& ctx, std::size_t items) {
  const auto top = open_existing<TopK>(ctx, Lookup::kWrite, kMissing);
  check_room(ctx, items * top.header().depth, static_cast<double>(top.array().size()));
  return Opened<TopK>(top.key());
}

void add_item(CommandContext& ctx, TopK& top, std::string_view item, std::uint32_t increment) {
  const std::optional<std::string> expelled = top.add(item, increment);
  expelled ? ctx.reply().bulk(*expelled) : ctx.reply().null();
}

void add(CommandContext& ctx) {
  const Items items = ctx.args().words().subspan(2);
  auto top = open_to_add(ctx, items.size());
  ctx.reply().array(items.size());
  for (const std::string_view item : items) add_item(ctx, top, item, 1);
}

void increment(CommandContext& ctx) {
  constexpr std::int64_t kIncrementMax = 100'000;
  const Arguments& args = ctx.args();
  if (args.size() % 2 == 1) refuse_arity(args);
  auto top = open_to_add(ctx, args.size() / 2 - 1);
  ctx.reply().array(args.size() / 2 - 1);
  // RedisBloom stops at a bad increment, and leaves its reply short. The rest get the error here.
  bool refused = false;
  for (std::size_t index = 2; index < args.size(); index += 2) {
    const std::int64_t amount = parse_integer(args.bytes(index + 1)).value_or(-1);
    refused = refused || amount < 0 || amount > kIncrementMax;
    if (refused) {
      ctx.reply().error(
          "TopK: increment must be an integer greater or equal to 0                            "
          "and smaller or equal to 100,000");
    } else {
      add_item(ctx, top, args.bytes(index), static_cast<std::uint32_t>(amount));
    }
  }
}

void query(CommandContext& ctx) {
  const auto top = open_existing<TopK>(ctx, Lookup::kRead, kMissing);
  const Items items = ctx.args().words().subspan(2);
  ctx.reply().array(items.size());
  for (const std::string_view item : items) ctx.reply().boolean(top.leads(item));
}

void count(CommandContext& ctx) {
  const auto top = open_existing<TopK>(ctx, Lookup::kRead, kMissing);
  const Items items = ctx.args().words().subspan(2);
  ctx.reply().array(items.size());
  for (const std::string_view item : items) ctx.reply().count(top.count(item));
}

void list(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() > 3) refuse_arity(args);
  const bool with_counts = args.size() == 3;
  if (with_counts && !std::string_view("withcount").starts_with(to_lower(args.bytes(2)))) {
    throw CommandError("WITHCOUNT keyword expected");
  }
  const auto top = open_existing<TopK>(ctx, Lookup::kRead, kMissing);
  const LeaderHeap heap = top.heap();
  Sorter leaders(ctx.unit());
  for (std::uint32_t place = 0; place < top.header().k; ++place) {
    const LeaderHeap::Entry entry = heap.at(place);
    if (entry.count == 0) continue;
    leaders.add({TreeKey().fixed(kNumberMax - entry.count, sizeof entry.count),
                 LeaderHeap::item_in(heap.record_of(entry))});
  }
  ctx.reply().array(leaders.size() * (with_counts ? 2 : 1));
  leaders.visit_sorted([&](const Record& leader) {
    ctx.reply().bulk(leader.value);
    if (with_counts) {
      ctx.reply().count(kNumberMax - load_big_endian(leader.key.data(), leader.key.size()));
    }
    return true;
  });
}

void info(CommandContext& ctx) {
  const TopK::Header header = open_existing<TopK>(ctx, Lookup::kRead, kMissing).header();
  resp::ReplyWriter& reply = ctx.reply();
  reply.map(4);
  reply_named_figure(reply, {"k", header.k});
  reply_named_figure(reply, {"width", header.width});
  reply_named_figure(reply, {"depth", header.depth});
  reply.status("decay");
  reply_double(reply, header.decay);
}

constexpr CommandSpec kCommands[] = {
    {.name = "topk.reserve",
     .arity = -3,
     .flags = kGrows,
     .acl = Acl::kTopK,
     .keys = {key_at(1, Access::kInsert)},
     .handler = reserve,
     .since = "2.0.0",
     .summary = "Creates a Top-K.",
     .usage = "<key> <k> [<width> <depth> <decay>]"},
    {.name = "topk.add",
     .arity = -3,
     .flags = kGrows,
     .acl = Acl::kTopK,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .handler = add,
     .since = "2.0.0",
     .summary = "Counts items in a Top-K, and names those that they push out.",
     .usage = "<key> <item> [<item> ...]"},
    {.name = "topk.incrby",
     .arity = -4,
     .flags = kGrows,
     .acl = Acl::kTopK,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .handler = increment,
     .since = "2.0.0",
     .summary = "Adds to the counts of items in a Top-K, and names those that they push out.",
     .usage = "<key> <item> <increment> [<item> <increment> ...]"},
    {.name = "topk.query",
     .arity = -3,
     .flags = kReads,
     .acl = Acl::kTopK,
     .keys = {key_at(1, Access::kRead)},
     .handler = query,
     .since = "2.0.0",
     .summary = "Tells whether items are among the leaders of a Top-K.",
     .usage = "<key> <item> [<item> ...]"},
    {.name = "topk.count",
     .arity = -3,
     .flags = kReads,
     .acl = Acl::kTopK,
     .keys = {key_at(1, Access::kRead)},
     .handler = count,
     .since = "2.0.0",
     .summary = "Estimates the counts of items in a Top-K.",
     .usage = "<key> <item> [<item> ...]"},
    {.name = "topk.list",
     .arity = -2,
     .flags = kReads,
     .acl = Acl::kTopK,
     .keys = {key_at(1, Access::kRead)},
     .handler = list,
     .since = "2.0.0",
     .summary = "Lists the leaders of a Top-K, the most frequent first.",
     .usage = "<key> [WITHCOUNT]"},
    {.name = "topk.info",
     .arity = 2,
     .flags = kReads,
     .acl = Acl::kTopK,
     .keys = {key_at(1, Access::kMetadata)},
     .handler = info,
     .since = "2.0.0",
     .summary = "Describes a Top-K.",
     .usage = "<key>"},
};

}  // namespace
}  // namespace filters

std::span<const CommandSpec> top_k_commands() { return filters::kCommands; }

}  // namespace spillway
