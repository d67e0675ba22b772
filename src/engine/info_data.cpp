// The sections on the data, and the files that hold it.

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <optional>
#include <span>

#include "engine/components.h"
#include "engine/info_report.h"

namespace spillway::info_sections {
namespace {

std::int64_t or_minus_one(std::optional<std::chrono::seconds> time) {
  return time ? time->count() : -1;
}

void add_dump(InfoReport& report) {
  Saver& saver = report.parts.saver;
  report.add("rdb_changes_since_last_save", saver.changes_since_save());
  report.add("rdb_bgsave_in_progress", saver.in_background());
  report.add("rdb_last_save_time", to_unix_ms(saver.last_save_time()) / 1000);
  report.add_status("rdb_last_bgsave_status", saver.last_failed());
  report.add("rdb_last_bgsave_time_sec", or_minus_one(saver.last_duration()));
  report.add("rdb_current_bgsave_time_sec", or_minus_one(saver.current_duration()));
  report.add("rdb_saves", saver.saves());
}

void add_log(InfoReport& report) {
  Components& parts = report.parts;
  const BaseRewriter& rewriter = parts.rewriter;
  const std::uint64_t base_bytes = parts.directory.aof().closed_sizes().base_bytes;
  report.add("aof_enabled", parts.settings.appendonly);
  report.add("aof_rewrite_in_progress", rewriter.busy());
  report.add("aof_rewrite_scheduled", rewriter.requested());
  report.add("aof_last_rewrite_time_sec", or_minus_one(rewriter.last_duration()));
  report.add("aof_current_rewrite_time_sec", or_minus_one(rewriter.current_duration()));
  report.add_status("aof_last_bgrewrite_status", rewriter.last_failed());
  report.add("aof_rewrites", rewriter.rewrites());
  // The process does not outlive a failed write.
  report.add_status("aof_last_write_status", false);
  report.add("aof_current_size", base_bytes + rewriter.incr_bytes());
  report.add("aof_base_size", base_bytes);
  report.add("aof_pending_rewrite", rewriter.requested());
  report.add("aof_buffer_length", parts.committer.backlog_bytes());
  // No write is put off for a sync.
  report.add("aof_delayed_fsync", 0);
}

// From a sample of the keys in memory. As in Redis, 0 if that has none with an expiry.
std::int64_t estimate_ttl_ms(Keyspace& keys, UnixMillis now, FastRandom& random) {
  if (keys.hot().expiring == 0) return 0;
  std::array<Entry*, 256> room{};
  double sum_ms = 0;
  double count = 0;
  for (const Entry* entry : std::span(room).first(keys.resident().table().sample(random, room))) {
    const Expiry expiry = entry->live() ? entry->expiry() : std::nullopt;
    if (!expiry || *expiry <= now) continue;
    sum_ms += static_cast<double>((*expiry - now).count());
    ++count;
  }
  return count > 0 ? static_cast<std::int64_t>(sum_ms / count) : 0;
}

}  // namespace

void persistence(InfoReport& report) {
  report.parts.rewriter.tick();
  report.parts.saver.tick();
  // No client is served until the data is loaded.
  report.add("loading", false);
  report.add("async_loading", false);
  add_dump(report);
  add_log(report);
  // Nothing forks.
  for (const char* field :
       {"current_cow_peak", "current_cow_size", "current_cow_size_age", "rdb_last_cow_size",
        "aof_last_cow_size", "module_fork_in_progress", "module_fork_last_cow_size"}) {
    report.add(field, 0);
  }
  report.add("current_fork_perc", 0.0);
}

void storage(InfoReport& report) {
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
  report.add("key_lookups", keys.lookups);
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

  report.add("log_syncs", parts.log.syncs());
  report.add("log_sync_usec", parts.log.sync_time() / std::chrono::microseconds(1));
  report.add("checkpoints", parts.checkpointer.checkpoints());
  report.add("checkpoint_in_progress", parts.checkpointer.running());
  report.add_status("last_checkpoint_status", parts.checkpointer.failure().has_value());
  report.add("last_checkpoint_ms",
             parts.checkpointer.last_duration() / std::chrono::milliseconds(1));
  report.add("checkpoint_lag_ms", std::llround(1000 * parts.checkpointer.replay_seconds()));
  report.add("write_pauses", parts.statistics.write_pauses);

  const Store::Usage& usage = parts.keeper.current_usage();
  report.add("sorted_runs", usage.sorted_runs);
  report.add("disk_bytes", usage.total_bytes);
  for (std::size_t type = 0; type < kTypeCount; ++type) {
    report.add(fmt::format("disk_bytes_{}", kTypeNames[type]), usage.type_bytes[type]);
  }
  report.add("disk_free_bytes", parts.keeper.free_bytes());
}

void keyspace(InfoReport& report) {
  Databases& databases = report.parts.databases;
  for (const std::uint32_t index : databases.in_use()) {
    Keyspace& keys = databases.at(index);
    const KeyCounts counts = keys.hot() + keys.cold();
    if (counts.keys == 0 || index >= databases.size()) continue;
    report.add(fmt::format("db{}", index),
               fmt::format("keys={},expires={},avg_ttl={}", counts.keys, counts.expiring,
                           estimate_ttl_ms(keys, report.unit.now(), databases.random())));
  }
}

}  // namespace spillway::info_sections
