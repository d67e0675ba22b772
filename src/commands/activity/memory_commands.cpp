#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "commands/activity/memory_figures.h"
#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/help.h"
#include "commands/option_parser.h"
#include "commands/server_control.h"
#include "keyspace/allocator_report.h"
#include "values/tree.h"

namespace spillway {
namespace {

void memory_usage(CommandContext& ctx) {
  constexpr std::int64_t kUsualSamples = 5;
  // What SAMPLES 0 comes to: more would read much from disk, and tell little more.
  constexpr std::int64_t kSamplesMax = 1024;
  // Its header, and its slot in the table.
  constexpr std::size_t kEntryBytes = sizeof(Entry) + 8;
  std::optional<std::int64_t> samples;
  parse_options(ctx.args(), 3, [&](OptionParser& option) {
    return option.integer("samples", samples) && *samples >= 0;
  });
  const Key key = ctx.key(2, Lookup::kPeek);
  if (!key.exists()) return ctx.reply().null();
  KeyBody body(key, key.type());
  const auto wanted = static_cast<std::uint64_t>(
      samples == 0 ? kSamplesMax : std::min(samples.value_or(kUsualSamples), kSamplesMax));
  const std::size_t bytes =
      body.head().pages ? Tree(body).estimate_bytes(wanted) : key.bytes().size();
  ctx.reply().count(kEntryBytes + key.name().size() + bytes);
}

// Writes a map whose size is known only at its end.
class FigureMap {
 public:
  explicit FigureMap(resp::ReplyWriter& reply) : reply_(reply) { reply_.begin_array(); }

  resp::ReplyWriter& next(std::string_view name) {
    ++size_;
    reply_.bulk(name);
    return reply_;
  }
  void add(std::string_view name, std::size_t number) { next(name).count(number); }
  void add(std::string_view name, double number) { next(name).real(fmt::format("{}", number)); }
  void add(std::string_view name, std::string_view ratio_suffix, Excess excess) {
    add(fmt::format("{}{}", name, ratio_suffix), excess.ratio());
    next(fmt::format("{}.bytes", name)).integer(excess.bytes());
  }
  void end() { reply_.end_map(size_); }

 private:
  resp::ReplyWriter& reply_;
  std::size_t size_ = 0;
};

void stats(CommandContext& ctx) {
  std::size_t keys = 0;
  for (std::uint32_t index = 0; index < ctx.settings().databases; ++index) {
    keys += ctx.unit().count_keys(index);
  }
  const MemoryFigures memory = ctx.server().measure_memory(ctx.unit());
  FigureMap map(ctx.reply());
  map.add("peak.allocated", memory.peak_bytes);
  map.add("total.allocated", memory.used_bytes());
  map.add("startup.allocated", memory.startup_bytes);
  map.add("replication.backlog", memory.replication_backlog_bytes);
  map.add("clients.slaves", memory.replica_bytes);
  map.add("clients.normal", memory.client_bytes);
  map.next("cluster.links").integer(0);
  map.add("aof.buffer", memory.log_buffer_bytes);
  map.add("lua.caches", memory.scripts.script_bytes);
  map.add("functions.caches", memory.scripts.function_bytes);
  map.add("script.VMs", memory.interpreter_bytes());
  map.add("block-cache.bytes", memory.block_cache_bytes);
  for (const auto& [database, bytes] : memory.table_bytes) {
    FigureMap tables(map.next(fmt::format("db.{}", database)));
    tables.add("overhead.hashtable.main", bytes);
    // An expiry is part of its key's entry.
    tables.next("overhead.hashtable.expires").integer(0);
    tables.end();
  }
  map.add("overhead.total", memory.overhead_bytes());
  map.add("keys.count", keys);
  map.add("keys.bytes-per-key", keys > 0 ? memory.grown_bytes() / keys : 0);
  map.add("dataset.bytes", memory.dataset_bytes);
  map.add("dataset.percentage", memory.dataset_percent());
  map.add("peak.percentage", memory.peak_percent());
  map.add("allocator.allocated", memory.heap.allocated_bytes);
  map.add("allocator.active", memory.heap.active_bytes);
  map.add("allocator.resident", memory.heap.resident_bytes);
  map.next("allocator.muzzy").integer(0);
  map.add("allocator-fragmentation", ".ratio", memory.heap_fragmentation());
  map.add("allocator-rss", ".ratio", memory.heap_retention());
  map.add("rss-overhead", ".ratio", memory.outside_heap());
  map.add("fragmentation", "", memory.fragmentation());
  map.end();
}

void doctor(CommandContext& ctx) {
  // Less than this is not worth a word, whatever its share.
  constexpr std::size_t kNotableBytes = 16 * kMiB;
  const MemoryFigures memory = ctx.server().measure_memory(ctx.unit());
  std::string findings;
  const auto check = [&](std::size_t bytes, std::string_view finding) {
    if (bytes < std::max(kNotableBytes, memory.used_bytes() / 4)) return;
    findings += fmt::format("{} MiB {}\n", bytes / kMiB, finding);
  };
  check(surplus(memory.heap.active_bytes, memory.heap.allocated_bytes),
        "lie unused in partly filled pages. Keys are moved to fill them if maxmemory is reached.");
  check(surplus(memory.heap.resident_bytes, memory.heap.active_bytes + memory.heap.metadata_bytes),
        "are free but not yet given back to the kernel. MEMORY PURGE does that at once.");
  check(
      memory.client_bytes + memory.replica_bytes,
      "are held by clients' buffers. CLIENT LIST shows whose, and maxmemory-clients bounds them.");
  check(memory.interpreter_bytes() + memory.scripts.script_bytes,
        "are held by scripts. Pass values as arguments, rather than in a script's text.");
  check(memory.block_cache_bytes,
        "hold the store's indexes and filters. A higher maxmemory would leave more for keys.");
  ctx.reply().verbatim(fmt::format(
      "The process takes {} MiB of the {} MiB that maxmemory allows, and data {} MiB of that.\n{}",
      memory.rss_bytes / kMiB, memory.limit_bytes / kMiB, memory.dataset_bytes / kMiB,
      findings.empty() ? "Nothing else takes an unusual share.\n" : findings));
}

void malloc_stats(CommandContext& ctx) { ctx.reply().verbatim(allocator::report()); }

void purge(CommandContext& ctx) {
  allocator::purge();
  ctx.reply().ok();
}

constexpr std::string_view kEachShard =
    "nondeterministic_output request_policy:all_shards response_policy:special";

constexpr CommandSpec kCommands[] = {
    {.name = "memory",
     .arity = -2,
     .since = "4.0.0",
     .summary = "Holds the subcommands that describe the use of memory."},
    {.name = "memory|usage",
     .arity = -3,
     .flags = Flag::kReadOnly,
     .keys = {key_at(2, Access::kMetadata)},
     .handler = memory_usage,
     .since = "4.0.0",
     .summary = "Estimates the bytes that a key takes when all of it is in memory.",
     .usage = "<key> [SAMPLES <count>]"},
    {.name = "memory|stats",
     .arity = 2,
     .tips = kEachShard,
     .preparation = always<Preparation::kKeyCounts>,
     .handler = stats,
     .since = "4.0.0",
     .summary = "Breaks down what the memory is used for."},
    {.name = "memory|doctor",
     .arity = 2,
     .tips = kEachShard,
     .handler = doctor,
     .since = "4.0.0",
     .summary = "Says what takes an unusual share of the memory, with advice."},
    {.name = "memory|malloc-stats",
     .arity = 2,
     .tips = kEachShard,
     .handler = malloc_stats,
     .since = "4.0.0",
     .summary = "Gives the allocator's own report."},
    {.name = "memory|purge",
     .arity = 2,
     .tips = tips::kAllShards,
     .handler = purge,
     .since = "4.0.0",
     .summary = "Gives free pages back to the kernel."},
    {.name = "memory|help",
     .arity = 2,
     .flags = Flag::kLoading | Flag::kStale,
     .handler = container_help,
     .since = "4.0.0",
     .summary = "Lists these subcommands."},
};

}  // namespace

std::span<const CommandSpec> memory_commands() { return kCommands; }

}  // namespace spillway
