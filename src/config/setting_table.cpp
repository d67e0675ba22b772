#include "config/setting_table.h"

#include <string_view>
#include <vector>

#include "config/compound_types.h"
#include "config/setting_groups.h"
#include "config/setting_types.h"
#include "config/unused_settings.h"
#include "spillway/byte_buffer.h"
#include "spillway/text.h"

namespace spillway {
namespace {

using namespace setting_types;
using enum Mutability;
using S = Settings;

SettingRows process_settings() {
  return {
      {{"dir", working_directory(&S::dir), ".", kProtected},
       "The folder for all data. It must exist."},
      {{"databases", integer(&S::databases, 1, 65536), "16", kImmutable}, "From 1 to 65536."},
      {{"daemonize", yes_or_no(&S::daemonize), "no", kImmutable},
       "Run in the background. The command returns once the server is ready, or fails with the "
       "cause."},
      {{"supervised", choice(&S::supervised, {"upstart", "systemd", "auto", "no"}), "no",
        kImmutable},
       "Tell `systemd` or `upstart` when the server is ready; `auto` for whichever is there. A "
       "supervised server ignores `daemonize`."},
      {{"pidfile", text(&S::pidfile), "", kImmutable},
       "Written when the server is ready, and removed when it stops. A failure to write it is only "
       "logged."},
      {{"logfile", text(&S::logfile), "", kImmutable},
       "The file for log messages; empty for the console. It may be rotated at any time, without a "
       "signal."},
      {{"loglevel", choice(&S::loglevel, {"debug", "verbose", "notice", "warning", "nothing"}),
        "notice", kLive},
       "`debug`, `verbose`, `notice`, `warning` or `nothing`."},
      {{"syslog-enabled", yes_or_no(&S::syslog_enabled), "no", kImmutable}, "Log to syslog too."},
      {{"syslog-ident", text(&S::syslog_ident), "redis", kImmutable},
       "The name to log under there."},
      {{"syslog-facility",
        keyword(&S::syslog_facility, {"user", "local0", "local1", "local2", "local3", "local4",
                                      "local5", "local6", "local7"}),
        "local0", kImmutable},
       "`user`, or `local0` to `local7`."},
      {{"shutdown-timeout", integer(&S::shutdown_timeout_seconds, 0, kInt32Max), "10", kLive},
       "Seconds to wait at a stop for replicas to catch up."},
  };
}

SettingRows command_settings() {
  return {
      {{"notify-keyspace-events", event_classes(), "", kLive},
       "The events to publish, in Redis's letters. `A` stands for `g$lshzxetda`."},
      {{"tracking-table-max-keys", integer(&S::tracking_table_max_keys, 0, kInt64Max), "1000000",
        kLive},
       "The keys remembered for client tracking; 0 for no limit."},
      {{"busy-reply-threshold", integer(&S::busy_reply_threshold_ms, 0, kInt64Max), "5000", kLive,
        "lua-time-limit"},
       "Milliseconds that a script runs before others get `BUSY`."},
      {{"script-max-memory", memory(&S::script_max_memory_bytes, kMiB, kInt64Max), "256mb", kLive},
       "The memory that Lua may take, from `1mb`."},
      {{"slowlog-log-slower-than", integer(&S::slowlog_slower_than_us, -1, kInt64Max), "10000",
        kLive, "commandlog-execution-slower-than"},
       "Microseconds from which a command enters `SLOWLOG`; -1 for none."},
      {{"slowlog-max-len", integer(&S::slowlog_max_len, 0, kInt64Max), "128", kLive,
        "commandlog-slow-execution-max-len"},
       "The entries that it keeps."},
      {{"slowlog-entry-max-argc", integer(&S::slowlog_entry_max_words, 2, kInt32Max), "32", kLive},
       "The arguments that an entry keeps."},
      {{"slowlog-entry-max-string-len", integer(&S::slowlog_entry_max_word_bytes, 1, kInt64Max),
        "128", kLive},
       "The bytes that it keeps of each."},
      {{"latency-monitor-threshold", integer(&S::latency_monitor_threshold_ms, 0, kInt64Max), "0",
        kLive},
       "Milliseconds from which `LATENCY` records an event; 0 for none."},
      {{"latency-tracking", yes_or_no(&S::latency_tracking), "yes", kLive},
       "Keep a histogram of each command's times."},
      {{"latency-tracking-info-percentiles", percentiles(), "50 99 99.9", kLive},
       "The percentiles in `INFO latencystats`."},
      {{"metrics-port", integer(&S::metrics_port, 0, 65535), "0", kImmutable},
       "The port on which Prometheus can scrape `/metrics`; 0 for none."},
      {{"metrics-bind", text(&S::metrics_bind), "127.0.0.1", kImmutable},
       "The one address for that. It asks for no password, and `bind` does not apply."},
  };
}

SettingRows memory_settings() {
  return {
      {{"maxmemory", memory(&S::maxmemory_bytes, 0, kUint64Max), "0", kLive},
       "Bounds the whole process. 0 stands for half of the machine's or container's memory. The "
       "process needs about `64mb` at the least."},
      {{"maxmemory-policy",
        choice(&S::maxmemory_policy,
               {"volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl", "volatile-lrm",
                "allkeys-lru", "allkeys-lfu", "allkeys-random", "allkeys-lrm", "noeviction"}),
        "noeviction", kLive},
       "Which keys spill to disk first; no policy drops a key. `noeviction`, `volatile-ttl`, or "
       "`allkeys-` or `volatile-` with `lru`, `lfu`, `lrm` or `random`."},
      {{"maxmemory-samples", integer(&S::maxmemory_samples, 1, 64), "5", kLive},
       "Keys compared to choose one to spill, from 1 to 64."},
      {{"lfu-log-factor", integer(&S::lfu_log_factor, 0, kInt32Max), "10", kLive},
       "The higher it is, the more uses raise a key's frequency count."},
      {{"lfu-decay-time", integer(&S::lfu_decay_minutes, 0, kInt32Max), "1", kLive},
       "Idle minutes that lower that count by one; 0 for never."},
      {{"fetch-threads", integer(&S::fetch_threads, 1, 256), "16", kImmutable},
       "Threads that read cold keys, from 1 to 256."},
  };
}

SettingRows encoding_settings() {
  return {
      {{"hash-max-listpack-entries", integer(&S::hash_max_listpack_entries, 0, kInt64Max), "512",
        kLive, "hash-max-ziplist-entries"},
       "The most fields that a hash keeps in the order they came."},
      {{"hash-max-listpack-value", memory(&S::hash_max_listpack_value_bytes, 0, kInt64Max), "64",
        kLive, "hash-max-ziplist-value"},
       "The longest field or value in such a hash."},
      {{"set-max-intset-entries", integer(&S::set_max_intset_entries, 0, kInt64Max), "512", kLive},
       "The most integers that a set keeps in rising order."},
      {{"set-max-listpack-entries", integer(&S::set_max_listpack_entries, 0, kInt64Max), "128",
        kLive},
       "The most members that a set keeps in the order they came."},
      {{"set-max-listpack-value", integer(&S::set_max_listpack_value_bytes, 0, kInt64Max), "64",
        kLive},
       "The longest member in such a set."},
      {{"zset-max-listpack-entries", integer(&S::zset_max_listpack_entries, 0, kInt64Max), "128",
        kLive, "zset-max-ziplist-entries"},
       "The most members in a sorted set that has no index by member."},
      {{"zset-max-listpack-value", memory(&S::zset_max_listpack_value_bytes, 0, kInt64Max), "64",
        kLive, "zset-max-ziplist-value"},
       "The longest member in such a sorted set."},
      {{"list-max-listpack-size", integer(&S::list_max_listpack_size, -kInt32Max - 1, kInt32Max),
        "-2", kLive, "list-max-ziplist-size"},
       "The most elements in a list called `listpack`; -1 to -5 stand for 4 to 64 KiB."},
      {{"hll-sparse-max-bytes", memory(&S::hll_sparse_max_bytes, 0, kInt64Max), "3000", kLive},
       "The largest HyperLogLog in the sparse form."},
      {{"stream-node-max-entries", integer(&S::stream_node_max_entries, 0, kInt64Max), "100",
        kLive},
       "The entries that trimming with `~` takes at a time."},
      {{"stream-node-max-bytes", memory(&S::stream_node_max_bytes, 0, kInt64Max), "4096", kLive},
       "The bytes that trimming with `~` takes at a time."},
      {{"stream-idmp-duration", integer(&S::stream_idmp_duration_seconds, 1, 86400), "100", kLive},
       "For how many seconds a new stream remembers an idempotent XADD."},
      {{"stream-idmp-maxsize", integer(&S::stream_idmp_maxsize, 1, 10000), "100", kLive},
       "How many of those it remembers for each producer."},
  };
}

SettingRows file_settings() {
  return {
      {{"appendonly", yes_or_no(&S::appendonly), "yes", kLive},
       "Keep a complete AOF that Redis can load. `no` is as durable, and takes less disk."},
      {{"appendfsync", choice(&S::appendfsync, {"everysec", "always", "no"}), "always", kLive},
       "When the log is synced: `always` (before the reply), `everysec` or `no`."},
      {{"auto-aof-rewrite-percentage", integer(&S::auto_aof_rewrite_percentage, 0, kInt32Max),
        "100", kLive},
       "Write a new base file once the log has grown by this share of the base, or an hour after "
       "the store has shrunk to a quarter; 0 for never."},
      {{"auto-aof-rewrite-min-size", memory(&S::auto_aof_rewrite_min_bytes, 0, kInt64Max), "1gb",
        kLive},
       "No automatic rewrite happens below this size, unless the disk is short."},
      {{"checkpoint-replay-seconds", integer(&S::checkpoint_replay_seconds, 1, 3600), "5", kLive},
       "Checkpoint before the log would take longer than this to replay, from 1 to 3600."},
      {{"aof-load-truncated", yes_or_no(&S::aof_load_truncated), "yes", kLive},
       "Import an AOF whose last command is cut short."},
      {{"appenddirname", entry_name(&S::appenddirname, "appenddirname", "dirname"), "appendonlydir",
        kImmutable},
       "The folder in `dir` where Redis left an AOF to import. Spillway's own log always has the "
       "default names."},
      {{"appendfilename", entry_name(&S::appendfilename, "appendfilename", "filename"),
        "appendonly.aof", kImmutable},
       "That AOF's name."},
      {{"save", save_rules(), "", kLive},
       "Pairs of seconds and changes after which a dump is written. Lines add up, and `\"\"` "
       "clears them. Writes are durable without it."},
      {{"dbfilename", entry_name(&S::dbfilename, "dbfilename", "filename"), "dump.rdb", kProtected},
       "The dump's name in `dir`. `enable-protected-configs` makes it live."},
      {{"rdbcompression", yes_or_no(&S::rdb_compression), "yes", kLive},
       "Compress strings in a dump."},
  };
}

std::vector<Setting> make_table() {
  std::vector<Setting> table;
  for (const SettingGroup& group : setting_groups()) {
    for (const SettingRow& row : group.rows) table.push_back(row.setting);
  }
  for (const Setting& unused : unused_settings()) table.push_back(unused);
  return table;
}

}  // namespace

std::vector<SettingGroup> setting_groups() {
  return {
      {"Network", network_settings()},
      {"TLS", tls_settings()},
      {"Access", access_settings()},
      {"Process", process_settings()},
      {"Events, scripts and monitoring", command_settings()},
      {"Memory", memory_settings()},
      {"Encodings", encoding_settings()},
      {"Bloom and cuckoo filters", filter_settings()},
      {"Persistence", file_settings()},
      {"Replication", replication_settings()},
  };
}

std::span<const Setting> all_settings() {
  static const std::vector<Setting> table = make_table();
  return table;
}

const Setting* find_setting(std::string_view name) {
  if (name.empty()) return nullptr;
  for (const Setting& row : all_settings()) {
    if (equals_ignoring_case(name, row.name) || equals_ignoring_case(name, row.alias)) return &row;
  }
  return nullptr;
}

}  // namespace spillway
