#include "engine/info.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>

#include "commands/redis_version.h"
#include "config/setting_table.h"
#include "engine/components.h"
#include "keyspace/unit.h"

namespace spillway {
namespace {

class Report {
 public:
  explicit Report(Components& components) : parts(components) {}

  template <typename Value>
  void add(std::string_view field, const Value& value) {
    fmt::format_to(std::back_inserter(text), "{}:{}\r\n", field, value);
  }
  void add(std::string_view field, bool value) { add(field, value ? 1 : 0); }

  // The field, and the same again for people.
  void add_bytes(std::string_view field, std::uint64_t bytes) {
    add(field, bytes);
    auto scaled = static_cast<double>(bytes);
    std::string_view units = "BKMGTP";
    for (; scaled >= 1024 && units.size() > 1; units.remove_prefix(1)) scaled /= 1024;
    add(fmt::format("{}_human", field),
        fmt::format("{:.{}f}{}", scaled, bytes < 1024 ? 0 : 2, units.front()));
  }

  void add_setting(std::string_view field, std::string_view setting) {
    add(field, find_setting(setting)->get(parts.settings));
  }

  Components& parts;
  std::string text;
};

void server(Report& report) {
  const Components& parts = report.parts;
  const auto uptime =
      std::chrono::duration_cast<std::chrono::seconds>(parts.clock.instant() - parts.started_at);
  report.add("redis_version", kRedisVersion);
  report.add("spillway_version", SPILLWAY_VERSION);
  report.add("redis_mode", "standalone");
  report.add("arch_bits", 8 * sizeof(void*));
  report.add("process_id", getpid());
  report.add("run_id", fmt::format("{:016x}{:016x}{:08x}", parts.run_seed,
                                   hash_bytes("run", parts.run_seed), getpid()));
  report.add("tcp_port", parts.settings.port);
  report.add("uptime_in_seconds", uptime.count());
  report.add("uptime_in_days", uptime / std::chrono::days(1));
}

void clients(Report& report) {
  report.add("connected_clients", report.parts.services.sessions->by_id.size());
  report.add("blocked_clients",
             report.parts.executor.blocked_clients() + report.parts.scheduler.paused_clients());
  report.add("maxclients", report.parts.settings.maxclients);
}

void memory(Report& report) {
  std::uint64_t mapped_pages = 0;
  std::uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  const allocator::Statistics allocator = allocator::statistics();
  report.add_bytes("used_memory", allocator.allocated_bytes);
  report.add_bytes("used_memory_rss", resident_pages * static_cast<std::uint64_t>(getpagesize()));
  report.add("allocator_active", allocator.active_bytes);
  report.add("allocator_resident", allocator.resident_bytes);
  report.add_bytes("maxmemory", report.parts.budget.total_bytes());
  report.add_setting("maxmemory_policy", "maxmemory-policy");
}

void persistence(Report& report) {
  Components& parts = report.parts;
  parts.rewriter.tick();
  report.add("loading", false);
  report.add("aof_enabled", parts.settings.appendonly);
  report.add("aof_rewrite_in_progress", parts.rewriter.busy());
  report.add("aof_rewrite_scheduled", parts.rewriter.requested());
  report.add("aof_last_bgrewrite_status", parts.rewriter.last_failed() ? "err" : "ok");
  report.add("aof_rewrites", parts.rewriter.rewrites());
  const std::uint64_t base_bytes = parts.directory.aof().closed_sizes().base_bytes;
  report.add("aof_current_size", base_bytes + parts.rewriter.incr_bytes());
  report.add("aof_base_size", base_bytes);
  report.add("aof_buffer_length", parts.committer.backlog_bytes());
}

void stats(Report& report) {
  const TrafficStatistics& traffic = report.parts.statistics;
  const KeyspaceStatistics& keys = report.parts.databases.ledger().statistics;
  report.add("total_connections_received", traffic.connections);
  report.add("total_net_input_bytes", traffic.input_bytes);
  report.add("total_net_output_bytes", traffic.output_bytes);
  report.add("rejected_connections", traffic.rejected_connections);
  report.add("expired_keys", keys.expired_keys);
  report.add("expired_subkeys", keys.expired_fields);
  // Spilling loses no key.
  report.add("evicted_keys", 0);
  report.add("keyspace_hits", keys.hits);
  report.add("keyspace_misses", keys.misses);
}

void replication(Report& report) {
  report.add("role", "master");
  report.add("connected_slaves", 0);
}

void cpu(Report& report) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto seconds = [](timeval time) {
    return fmt::format("{}.{:06}", time.tv_sec, time.tv_usec);
  };
  report.add("used_cpu_sys", seconds(usage.ru_stime));
  report.add("used_cpu_user", seconds(usage.ru_utime));
}

void cluster(Report& report) { report.add("cluster_enabled", false); }

void storage(Report& report) {
  Components& parts = report.parts;
  const Ledger& ledger = parts.databases.ledger();
  const KeyspaceStatistics& keys = ledger.statistics;
  report.add("hot_keys", parts.databases.hot().keys);
  report.add("cold_keys", parts.databases.cold().keys);
  const std::uint64_t reads = std::min(keys.lookups, keys.fetched_keys + keys.blocking_reads);
  report.add(
      "hot_hit_rate",
      fmt::format("{:.4f}", 1 - static_cast<double>(reads) /
                                    static_cast<double>(std::max<std::uint64_t>(keys.lookups, 1))));
  report.add("fetched_keys", keys.fetched_keys);
  report.add("blocking_reads", keys.blocking_reads);
  report.add("spilled_keys", keys.spilled_keys);
  report.add("hot_pages", parts.databases.pages().resident().table().size());
  report.add("fetched_pages", keys.fetched_pages);
  report.add("pages_read_in_place", keys.pages_read_in_place);
  report.add("spilled_pages", keys.spilled_pages);
  report.add("hot_bytes", ledger.resident_bytes);
  report.add("hot_bytes_max", parts.databases.resident_limit());
  report.add("dirty_bytes", ledger.dirty_bytes + ledger.sealed_bytes);
  report.add("block_cache_bytes", parts.store.cached_bytes());
  report.add("warming", parts.warmer.active());

  report.add("checkpoints", parts.checkpointer.checkpoints());
  report.add("checkpoint_in_progress", parts.checkpointer.running());
  report.add("last_checkpoint_status", parts.checkpointer.failure() ? "err" : "ok");
  report.add("last_checkpoint_ms",
             parts.checkpointer.last_duration() / std::chrono::milliseconds(1));
  report.add("write_pauses", parts.statistics.write_pauses);

  const Store::Usage& usage = parts.keeper.current_usage();
  report.add("sorted_runs", usage.sorted_runs);
  report.add("disk_bytes", usage.total_bytes);
  for (std::size_t type = 0; type < kTypeCount; ++type) {
    report.add(fmt::format("disk_bytes_{}", kTypeNames[type]), usage.type_bytes[type]);
  }
  report.add("disk_free_bytes", parts.keeper.free_bytes());
}

void keyspace(Report& report) {
  Databases& databases = report.parts.databases;
  for (const std::uint32_t index : databases.in_use()) {
    const KeyCounts counts = databases.at(index).hot() + databases.at(index).cold();
    if (counts.keys == 0 || index >= databases.size()) continue;
    report.add(fmt::format("db{}", index), fmt::format("keys={},expires={},avg_ttl=0,subexpiry=0",
                                                       counts.keys, counts.expiring));
  }
}

struct Section {
  std::string_view title;
  void (*write)(Report&);
};

constexpr std::array<Section, 10> kSections = {{{"Server", server},
                                                {"Clients", clients},
                                                {"Memory", memory},
                                                {"Persistence", persistence},
                                                {"Stats", stats},
                                                {"Replication", replication},
                                                {"CPU", cpu},
                                                {"Cluster", cluster},
                                                {"Storage", storage},
                                                {"Keyspace", keyspace}}};

}  // namespace

std::string report_info(Components& parts, const std::vector<std::string>& sections, Unit& unit) {
  const auto named = [&](std::string_view name) {
    return std::ranges::find(sections, name) != sections.end();
  };
  const bool all = sections.empty() || named("default") || named("all") || named("everything");
  // The hot and cold keys add up to the keyspace's counts only once blind writes are settled.
  if (all || named("keyspace")) {
    for (std::uint32_t index = 0; index < parts.databases.size(); ++index) unit.count_keys(index);
  }
  Report report(parts);
  for (const Section& section : kSections) {
    if (!all && !named(to_lower(section.title))) continue;
    report.text += fmt::format("{}# {}\r\n", report.text.empty() ? "" : "\r\n", section.title);
    section.write(report);
  }
  return std::move(report.text);
}

}  // namespace spillway
