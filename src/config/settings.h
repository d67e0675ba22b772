#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "spillway/event_class.h"
#include "spillway/fsync_policy.h"

namespace spillway {

// Orders of spilling. None of them drops a key.
enum class MemoryPolicy : std::uint8_t {
  kVolatileLru,
  kVolatileLfu,
  kVolatileRandom,
  kVolatileTtl,
  kVolatileLrm,
  kAllKeysLru,
  kAllKeysLfu,
  kAllKeysRandom,
  kAllKeysLrm,
  kNoEviction,
};

enum class DebugAccess : std::uint8_t { kNo, kYes, kLocal };
enum class Supervisor : std::uint8_t { kUpstart, kSystemd, kAuto, kNo };
enum class ClientCertificates : std::uint8_t { kNo, kYes, kOptional };
enum class CertificateUser : std::uint8_t { kCommonName, kOff };
enum class DefaultChannels : std::uint8_t { kAll, kNone };
enum class LogLevel : std::uint8_t { kDebug, kVerbose, kNotice, kWarning, kNothing };

// When a client is closed for its unsent replies. 0 stands for no limit.
struct OutputLimit {
  std::uint64_t hard_bytes{};
  std::uint64_t soft_bytes{};
  std::uint64_t soft_seconds{};
};
enum class ClientClass : std::uint8_t { kNormal, kReplica, kPubSub };

// Save when this many seconds have passed since the last time, with at least this many changes.
struct SaveRule {
  std::uint64_t seconds{};
  std::uint64_t changes{};
};

struct Endpoint {
  std::string host;
  std::uint16_t port{};

  bool operator==(const Endpoint&) const = default;
};

// A line that is not a setting's value, with where it was read, for whoever may refuse it later.
struct ConfigLine {
  // Without the first.
  std::vector<std::string> words;
  std::string place;
};

// The value of every setting. Their names, defaults and ranges are in the table of settings.
// Only the executor thread may touch the server's copy.
struct Settings {
  std::vector<std::string> bind;
  std::uint16_t port{};
  bool protected_mode{};
  int tcp_backlog{};
  int tcp_keepalive_seconds{};
  std::uint64_t maxclients{};
  std::uint64_t proto_max_bulk_bytes{};
  std::uint64_t client_query_buffer_bytes{};
  // By ClientClass.
  std::array<OutputLimit, 3> client_output_limits{};
  // Bytes, or below zero a percentage of `maxmemory`. 0 stands for no limit.
  std::int64_t maxmemory_clients{};
  std::uint32_t timeout_seconds{};
  std::string unixsocket;
  std::uint32_t unixsocket_permissions{};

  std::uint16_t tls_port{};
  std::string tls_cert_file;
  std::string tls_key_file;
  std::string tls_key_password;
  std::string tls_client_cert_file;
  std::string tls_client_key_file;
  std::string tls_client_key_password;
  std::string tls_dh_params_file;
  std::string tls_ca_cert_file;
  std::string tls_ca_cert_dir;
  ClientCertificates tls_auth_clients{};
  CertificateUser tls_auth_clients_user{};
  std::string tls_protocols;
  std::string tls_ciphers;
  std::string tls_ciphersuites;
  bool tls_prefer_server_ciphers{};
  bool tls_session_caching{};
  std::uint32_t tls_session_cache_size{};
  std::uint32_t tls_session_cache_seconds{};
  bool tls_replication{};

  std::string requirepass;
  std::string aclfile;
  std::uint64_t acllog_max_len{};
  DefaultChannels acl_pubsub_default{};
  std::vector<ConfigLine> users;
  // Each is a command's name and its new one, which is empty if the command is taken away.
  std::vector<ConfigLine> renamed_commands;
  DebugAccess enable_debug_command{};
  DebugAccess enable_module_command{};
  DebugAccess enable_protected_configs{};

  // Absolute, or empty if there is none.
  std::string config_file;
  std::string dir;
  std::string logfile;
  LogLevel loglevel{};
  bool syslog_enabled{};
  std::string syslog_ident;
  std::string syslog_facility;
  bool daemonize{};
  Supervisor supervised{};
  std::string pidfile;
  std::uint32_t databases{};
  // What was given for Redis's settings that mean nothing here, by name.
  std::map<std::string, std::string, std::less<>> unused;

  EventClass notify_keyspace_events{};
  std::uint64_t tracking_table_max_keys{};
  std::uint64_t busy_reply_threshold_ms{};
  std::uint64_t script_max_memory_bytes{};

  // Below zero, nothing is logged.
  std::int64_t slowlog_slower_than_us{};
  std::uint64_t slowlog_max_len{};
  std::uint64_t slowlog_entry_max_words{};
  std::uint64_t slowlog_entry_max_word_bytes{};
  std::uint64_t latency_monitor_threshold_ms{};
  bool latency_tracking{};
  std::vector<double> latency_percentiles;
  // Where Prometheus scrapes. Port 0 stands for nowhere.
  std::string metrics_bind;
  std::uint16_t metrics_port{};

  // 0 stands for half of the machine's or container's memory.
  std::uint64_t maxmemory_bytes{};
  MemoryPolicy maxmemory_policy{};
  std::uint32_t maxmemory_samples{};
  std::uint32_t lfu_log_factor{};
  std::uint32_t lfu_decay_minutes{};
  std::uint32_t fetch_threads{};

  // Up to which sizes a collection has the encoding, and so the order, of Redis's small forms.
  std::uint64_t hash_max_listpack_entries{};
  std::uint64_t hash_max_listpack_value_bytes{};
  std::uint64_t set_max_intset_entries{};
  std::uint64_t set_max_listpack_entries{};
  std::uint64_t set_max_listpack_value_bytes{};
  std::uint64_t zset_max_listpack_entries{};
  std::uint64_t zset_max_listpack_value_bytes{};
  int list_max_listpack_size{};
  std::uint64_t hll_sparse_max_bytes{};
  std::uint64_t stream_node_max_entries{};
  std::uint64_t stream_node_max_bytes{};
  std::uint32_t stream_idmp_duration_seconds{};
  std::uint32_t stream_idmp_maxsize{};

  double bloom_error_rate{};
  std::uint64_t bloom_initial_size{};
  std::uint32_t bloom_expansion{};
  std::uint32_t cuckoo_bucket_size{};
  std::uint64_t cuckoo_initial_size{};
  std::uint32_t cuckoo_max_iterations{};
  std::uint32_t cuckoo_expansion{};
  std::uint32_t cuckoo_max_expansions{};

  std::vector<SaveRule> save_rules;
  std::string dbfilename;
  bool rdb_compression{};
  bool aof_load_truncated{};
  std::string appenddirname;
  std::string appendfilename;
  bool appendonly{};
  // Whether the file or the options said so, and the value is not just the default.
  bool appendonly_given{};
  FsyncPolicy appendfsync{};
  std::uint32_t auto_aof_rewrite_percentage{};
  std::uint64_t auto_aof_rewrite_min_bytes{};
  std::uint32_t checkpoint_replay_seconds{};

  std::optional<Endpoint> replicaof;
  std::string masterauth;
  std::string masteruser;
  bool replica_read_only{};
  bool replica_serve_stale_data{};
  std::uint32_t replica_priority{};
  bool replica_announced{};
  std::string replica_announce_ip;
  std::uint16_t replica_announce_port{};
  std::uint64_t repl_backlog_bytes{};
  std::uint32_t repl_backlog_ttl_seconds{};
  std::uint32_t repl_timeout_seconds{};
  std::uint32_t repl_ping_period_seconds{};
  std::uint32_t min_replicas_to_write{};
  std::uint32_t min_replicas_max_lag_seconds{};
  std::uint32_t shutdown_timeout_seconds{};
};

}  // namespace spillway
