#include "config/setting_table.h"

#include <string_view>
#include <vector>

#include "config/compound_types.h"
#include "config/filter_settings.h"
#include "config/setting_types.h"
#include "config/unused_settings.h"
#include "spillway/byte_buffer.h"
#include "spillway/text.h"

namespace spillway {
namespace {

using namespace setting_types;
using enum Mutability;
using S = Settings;

// A row: name, type with its range, default, what CONFIG SET may do, and an alias if there is one.
// Each has a line in docs/settings.md.

std::vector<Setting> network_settings() {
  return {
      {"bind", addresses(&S::bind), "127.0.0.1 -::1", kLive},
      {"port", integer(&S::port, 0, 65535), "6379", kLive},
      {"unixsocket", text(&S::unixsocket), "", kImmutable},
      {"unixsocketperm", permissions(&S::unixsocket_permissions), "0", kImmutable},
      {"tcp-backlog", integer(&S::tcp_backlog, 0, kInt32Max), "511", kImmutable},
      {"tcp-keepalive", integer(&S::tcp_keepalive_seconds, 0, kInt32Max), "300", kLive},
      {"timeout", integer(&S::timeout_seconds, 0, kInt32Max), "0", kLive},
      {"maxclients", integer(&S::maxclients, 1, kUint32Max), "10000", kLive},
      {"proto-max-bulk-len", memory(&S::proto_max_bulk_bytes, kMiB, 2 * kGiB), "512mb", kLive},
      {"client-query-buffer-limit", memory(&S::client_query_buffer_bytes, kMiB, kInt64Max), "1gb",
       kLive},
      {"client-output-buffer-limit", output_limits(),
       "normal 0 0 0 replica 256mb 64mb 60 pubsub 32mb 8mb 60", kLive},
      {"maxmemory-clients", memory_or_percent(&S::maxmemory_clients), "0", kLive},
  };
}

std::vector<Setting> tls_settings() {
  return {
      {"tls-port", integer(&S::tls_port, 0, 65535), "0", kLive},
      {"tls-cert-file", text(&S::tls_cert_file), "", kLive},
      {"tls-key-file", text(&S::tls_key_file), "", kLive},
      {"tls-key-file-pass", secret(&S::tls_key_password), "", kLive},
      {"tls-client-cert-file", text(&S::tls_client_cert_file), "", kLive},
      {"tls-client-key-file", text(&S::tls_client_key_file), "", kLive},
      {"tls-client-key-file-pass", secret(&S::tls_client_key_password), "", kLive},
      {"tls-dh-params-file", text(&S::tls_dh_params_file), "", kLive},
      {"tls-ca-cert-file", text(&S::tls_ca_cert_file), "", kLive},
      {"tls-ca-cert-dir", text(&S::tls_ca_cert_dir), "", kLive},
      {"tls-auth-clients", choice(&S::tls_auth_clients, {"no", "yes", "optional"}), "yes", kLive},
      {"tls-auth-clients-user", choice(&S::tls_auth_clients_user, {"CN", "off"}), "off", kLive},
      {"tls-protocols", text(&S::tls_protocols), "", kLive},
      {"tls-ciphers", text(&S::tls_ciphers), "", kLive},
      {"tls-ciphersuites", text(&S::tls_ciphersuites), "", kLive},
      {"tls-prefer-server-ciphers", yes_or_no(&S::tls_prefer_server_ciphers), "no", kLive},
      {"tls-session-caching", yes_or_no(&S::tls_session_caching), "yes", kLive},
      {"tls-session-cache-size", integer(&S::tls_session_cache_size, 0, kInt32Max), "20480", kLive},
      {"tls-session-cache-timeout", integer(&S::tls_session_cache_seconds, 0, kInt32Max), "300",
       kLive},
      {"tls-replication", yes_or_no(&S::tls_replication), "no", kLive},
  };
}

std::vector<Setting> access_settings() {
  const std::vector<std::string_view> access = {"no", "yes", "local"};
  return {
      {"protected-mode", yes_or_no(&S::protected_mode), "yes", kLive},
      {"requirepass", secret(&S::requirepass), "", kLive},
      {"aclfile", text(&S::aclfile), "", kImmutable},
      {"acllog-max-len", integer(&S::acllog_max_len, 0, kInt64Max), "128", kLive},
      {"acl-pubsub-default", choice(&S::acl_pubsub_default, {"allchannels", "resetchannels"}),
       "resetchannels", kLive},
      {"enable-debug-command", choice(&S::enable_debug_command, access), "no", kImmutable},
      {"enable-module-command", choice(&S::enable_module_command, access), "no", kImmutable},
      {"enable-protected-configs", choice(&S::enable_protected_configs, access), "no", kImmutable},
  };
}

std::vector<Setting> process_settings() {
  return {
      {"dir", working_directory(&S::dir), ".", kProtected},
      {"databases", integer(&S::databases, 1, 65536), "16", kImmutable},
      {"daemonize", yes_or_no(&S::daemonize), "no", kImmutable},
      {"supervised", choice(&S::supervised, {"upstart", "systemd", "auto", "no"}), "no",
       kImmutable},
      {"pidfile", text(&S::pidfile), "", kImmutable},
      {"logfile", text(&S::logfile), "", kImmutable},
      {"loglevel", choice(&S::loglevel, {"debug", "verbose", "notice", "warning", "nothing"}),
       "notice", kLive},
      {"syslog-enabled", yes_or_no(&S::syslog_enabled), "no", kImmutable},
      {"syslog-ident", text(&S::syslog_ident), "redis", kImmutable},
      {"syslog-facility",
       keyword(&S::syslog_facility, {"user", "local0", "local1", "local2", "local3", "local4",
                                     "local5", "local6", "local7"}),
       "local0", kImmutable},
      {"shutdown-timeout", integer(&S::shutdown_timeout_seconds, 0, kInt32Max), "10", kLive},
  };
}

std::vector<Setting> command_settings() {
  return {
      {"notify-keyspace-events", event_classes(), "", kLive},
      {"tracking-table-max-keys", integer(&S::tracking_table_max_keys, 0, kInt64Max), "1000000",
       kLive},
      {"busy-reply-threshold", integer(&S::busy_reply_threshold_ms, 0, kInt64Max), "5000", kLive,
       "lua-time-limit"},
      {"script-max-memory", memory(&S::script_max_memory_bytes, kMiB, kInt64Max), "256mb", kLive},
      {"slowlog-log-slower-than", integer(&S::slowlog_slower_than_us, -1, kInt64Max), "10000",
       kLive, "commandlog-execution-slower-than"},
      {"slowlog-max-len", integer(&S::slowlog_max_len, 0, kInt64Max), "128", kLive,
       "commandlog-slow-execution-max-len"},
      {"slowlog-entry-max-argc", integer(&S::slowlog_entry_max_words, 2, kInt32Max), "32", kLive},
      {"slowlog-entry-max-string-len", integer(&S::slowlog_entry_max_word_bytes, 1, kInt64Max),
       "128", kLive},
      {"latency-monitor-threshold", integer(&S::latency_monitor_threshold_ms, 0, kInt64Max), "0",
       kLive},
      {"latency-tracking", yes_or_no(&S::latency_tracking), "yes", kLive},
      {"latency-tracking-info-percentiles", percentiles(), "50 99 99.9", kLive},
  };
}

std::vector<Setting> memory_settings() {
  return {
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
  };
}

std::vector<Setting> file_settings() {
  return {
      {"appendonly", yes_or_no(&S::appendonly), "yes", kLive},
      {"appendfsync", choice(&S::appendfsync, {"everysec", "always", "no"}), "always", kLive},
      {"auto-aof-rewrite-percentage", integer(&S::auto_aof_rewrite_percentage, 0, kInt32Max), "100",
       kLive},
      {"auto-aof-rewrite-min-size", memory(&S::auto_aof_rewrite_min_bytes, 0, kInt64Max), "1gb",
       kLive},
      {"checkpoint-replay-seconds", integer(&S::checkpoint_replay_seconds, 1, 3600), "5", kLive},
      {"aof-load-truncated", yes_or_no(&S::aof_load_truncated), "yes", kLive},
      {"appenddirname", entry_name(&S::appenddirname, "appenddirname", "dirname"), "appendonlydir",
       kImmutable},
      {"appendfilename", entry_name(&S::appendfilename, "appendfilename", "filename"),
       "appendonly.aof", kImmutable},
      {"save", save_rules(), "", kLive},
      {"dbfilename", entry_name(&S::dbfilename, "dbfilename", "filename"), "dump.rdb", kProtected},
      {"rdbcompression", yes_or_no(&S::rdb_compression), "yes", kLive},
  };
}

std::vector<Setting> replication_settings() {
  return {
      {"replicaof", primary(), "", kImmutable, "slaveof"},
      {"masterauth", secret(&S::masterauth), "", kLive, "primaryauth"},
      {"masteruser", secret(&S::masteruser), "", kLive, "primaryuser"},
      {"replica-read-only", yes_or_no(&S::replica_read_only), "yes", kLive, "slave-read-only"},
      {"replica-serve-stale-data", yes_or_no(&S::replica_serve_stale_data), "yes", kLive,
       "slave-serve-stale-data"},
      {"replica-priority", integer(&S::replica_priority, 0, kInt32Max), "100", kLive,
       "slave-priority"},
      {"replica-announced", yes_or_no(&S::replica_announced), "yes", kLive},
      {"replica-announce-ip", text(&S::replica_announce_ip), "", kLive, "slave-announce-ip"},
      {"replica-announce-port", integer(&S::replica_announce_port, 0, 65535), "0", kLive,
       "slave-announce-port"},
      {"repl-backlog-size", memory(&S::repl_backlog_bytes, 1, kInt64Max), "64mb", kLive},
      {"repl-backlog-ttl", integer(&S::repl_backlog_ttl_seconds, 0, kUint32Max), "3600", kLive},
      {"repl-timeout", integer(&S::repl_timeout_seconds, 1, kInt32Max), "60", kLive},
      {"repl-ping-replica-period", integer(&S::repl_ping_period_seconds, 1, kInt32Max), "10", kLive,
       "repl-ping-slave-period"},
      {"min-replicas-to-write", integer(&S::min_replicas_to_write, 0, kInt32Max), "0", kLive,
       "min-slaves-to-write"},
      {"min-replicas-max-lag", integer(&S::min_replicas_max_lag_seconds, 0, kInt32Max), "10", kLive,
       "min-slaves-max-lag"},
  };
}

std::vector<Setting> make_table() {
  std::vector<Setting> table;
  for (const std::vector<Setting>& group :
       {network_settings(), tls_settings(), access_settings(), process_settings(),
        command_settings(), memory_settings(), filter_settings(), file_settings(),
        replication_settings(), unused_settings()}) {
    table.insert(table.end(), group.begin(), group.end());
  }
  return table;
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
