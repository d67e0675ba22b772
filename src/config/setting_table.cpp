#include "config/setting_table.h"

#include <cstdint>
#include <limits>
#include <vector>

#include "config/setting_types.h"
#include "spillway/byte_buffer.h"
#include "spillway/text.h"

namespace spillway {
namespace {

constexpr auto kInt32Max = std::numeric_limits<std::int32_t>::max();
constexpr auto kUint32Max = std::numeric_limits<std::uint32_t>::max();
constexpr auto kInt64Max = std::numeric_limits<std::int64_t>::max();
constexpr auto kUint64Max = std::numeric_limits<std::uint64_t>::max();

// A row: name, type with its range, default, what CONFIG SET may do, and an alias if there is one.
// Each has a line in docs/settings.md.
std::vector<Setting> make_table() {
  using namespace setting_types;
  using enum Mutability;
  using S = Settings;
  return {
      {"bind", addresses(&S::bind), "127.0.0.1 -::1", kImmutable},
      {"port", integer(&S::port, 0, 65535), "6379", kImmutable},
      {"protected-mode", yes_or_no(&S::protected_mode), "yes", kLive},
      {"tcp-backlog", integer(&S::tcp_backlog, 0, kInt32Max), "511", kImmutable},
      {"tcp-keepalive", integer(&S::tcp_keepalive_seconds, 0, kInt32Max), "300", kLive},
      {"maxclients", integer(&S::maxclients, 1, kUint32Max), "10000", kLive},
      {"proto-max-bulk-len", memory(&S::proto_max_bulk_bytes, kMiB, 2 * kGiB), "512mb", kLive},
      {"client-query-buffer-limit", memory(&S::client_query_buffer_bytes, kMiB, kInt64Max), "1gb",
       kLive},

      {"dir", working_directory(&S::dir), ".", kProtected},
      {"logfile", path(&S::logfile), "", kImmutable},
      {"loglevel", choice(&S::loglevel, {"debug", "verbose", "notice", "warning", "nothing"}),
       "notice", kLive},
      {"databases", integer(&S::databases, 1, 65536), "16", kImmutable},
      {"enable-debug-command", choice(&S::enable_debug_command, {"no", "yes", "local"}), "no",
       kImmutable},

      {"maxmemory", memory(&S::maxmemory_bytes, 0, kUint64Max), "0", kLive},
      {"maxmemory-policy",
       choice(&S::maxmemory_policy,
              {"volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl", "volatile-lrm",
               "allkeys-lru", "allkeys-lfu", "allkeys-random", "allkeys-lrm", "noeviction"}),
       "noeviction", kLive},
      {"maxmemory-samples", integer(&S::maxmemory_samples, 1, 64), "5", kLive},
      {"lfu-log-factor", integer(&S::lfu_log_factor, 0, kInt32Max), "10", kLive},
      {"lfu-decay-time", integer(&S::lfu_decay_minutes, 0, kInt32Max), "1", kLive},
      {"fetch-threads", integer(&S::fetch_threads, 1, 256), "16", kImmutable},

      {"hash-max-listpack-entries", integer(&S::hash_max_listpack_entries, 0, kInt64Max), "512",
       kLive, "hash-max-ziplist-entries"},
      {"hash-max-listpack-value", memory(&S::hash_max_listpack_value_bytes, 0, kInt64Max), "64",
       kLive, "hash-max-ziplist-value"},
      {"set-max-intset-entries", integer(&S::set_max_intset_entries, 0, kInt64Max), "512", kLive},
      {"set-max-listpack-entries", integer(&S::set_max_listpack_entries, 0, kInt64Max), "128",
       kLive},
      {"set-max-listpack-value", integer(&S::set_max_listpack_value_bytes, 0, kInt64Max), "64",
       kLive},
      {"zset-max-listpack-entries", integer(&S::zset_max_listpack_entries, 0, kInt64Max), "128",
       kLive, "zset-max-ziplist-entries"},
      {"zset-max-listpack-value", memory(&S::zset_max_listpack_value_bytes, 0, kInt64Max), "64",
       kLive, "zset-max-ziplist-value"},
      {"list-max-listpack-size", integer(&S::list_max_listpack_size, -kInt32Max - 1, kInt32Max),
       "-2", kLive, "list-max-ziplist-size"},
      {"hll-sparse-max-bytes", memory(&S::hll_sparse_max_bytes, 0, kInt64Max), "3000", kLive},
      {"stream-node-max-entries", integer(&S::stream_node_max_entries, 0, kInt64Max), "100", kLive},
      {"stream-node-max-bytes", memory(&S::stream_node_max_bytes, 0, kInt64Max), "4096", kLive},
      {"stream-idmp-duration", integer(&S::stream_idmp_duration_seconds, 1, 86400), "100", kLive},
      {"stream-idmp-maxsize", integer(&S::stream_idmp_maxsize, 1, 10000), "100", kLive},

      {"appendonly", yes_or_no(&S::appendonly), "yes", kLive},
      {"appendfsync", choice(&S::appendfsync, {"everysec", "always", "no"}), "always", kLive},
      {"auto-aof-rewrite-percentage", integer(&S::auto_aof_rewrite_percentage, 0, kInt32Max), "100",
       kLive},
      {"auto-aof-rewrite-min-size", memory(&S::auto_aof_rewrite_min_bytes, 0, kInt64Max), "1gb",
       kLive},
      {"checkpoint-replay-seconds", integer(&S::checkpoint_replay_seconds, 1, 3600), "5", kLive},

      {"save", only_default_list(), "", kLive},
      {"daemonize", only_default(), "no", kImmutable},
      {"appenddirname", only_default(), "appendonlydir", kImmutable},
      {"appendfilename", only_default(), "appendonly.aof", kImmutable},
      {"aof-use-rdb-preamble", only_default(), "yes", kLive},
      {"timeout", only_default(), "0", kLive},
      {"requirepass", only_default(), "", kLive},
      {"cluster-enabled", only_default(), "no", kImmutable},
      {"io-threads", only_default(), "1", kImmutable},
      {"notify-keyspace-events", only_default(), "", kLive},
  };
}

}  // namespace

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
