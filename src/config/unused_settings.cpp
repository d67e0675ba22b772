#include "config/unused_settings.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <string_view>

#include "config/setting_table.h"
#include "config/setting_types.h"
#include "config/unused_types.h"

namespace spillway {
namespace {

using namespace unused_types;
using enum Mutability;
using setting_types::kInt32Max;
using setting_types::kInt64Max;
using setting_types::kUint32Max;
using setting_types::kUint64Max;

std::vector<Setting> hide(std::vector<Setting> rows) {
  for (Setting& row : rows) row.hidden = true;
  return rows;
}

SettingType several(SettingType type) {
  type.several_words = true;
  return type;
}

SettingType shutdown_options() {
  return some_of({"default", "save", "nosave", "now", "force", "safe", "failover"});
}

// To ignore another value of these would break something that its user counts on.
std::vector<Setting> lacking_features() {
  return {
      {"aof-timestamp-enabled", only(flag(), {"no"}, "timestamps in its AOF"), "no", kLive},
      {"bind-source-addr", only(anything(), {""}, "choice of source address"), "", kLive},
      {"cluster-enabled", only(flag(), {"no"}, "cluster mode"), "no", kImmutable},
      {"locale-collate",
       only(anything(), {"", "C", "POSIX", "C.UTF-8", "C.utf8"}, "collation but by bytes"), "",
       kLive},
      {"socket-mark-id", only(number(0, kUint32Max), {"0"}, "socket marks"), "0", kImmutable},
  };
}

// The same, among those that Redis 8.8 does not list.
std::vector<Setting> hidden_lacking_features() {
  return hide({
      {"client-default-resp", only(number(2, 3), {"2"}, "other default protocol"), "2", kImmutable},
      {"gopher-enabled", only(flag(), {"no"}, "Gopher server"), "no", kLive},
      {"hash-seed", only(anything(), {""}, "chosen order of SCAN"), "", kImmutable},
      {"import-mode", only(flag(), {"no"}, "import mode"), "no", kLive},
      {"log-format", only(one_of({"legacy", "logfmt", "json"}), {"legacy"}, "other log format"),
       "legacy", kLive},
      {"log-timestamp-format",
       only(one_of({"legacy", "iso8601", "milliseconds"}), {"legacy"}, "other log format"),
       "legacy", kLive},
      {"lua-enable-deprecated-api", only(flag(), {"no"}, "wider Lua sandbox"), "no", kImmutable},
      {"lua-enable-insecure-api", only(flag(), {"no"}, "wider Lua sandbox"), "no", kImmutable},
      {"rdma-port", only(number(0, 65535), {"0"}, "RDMA"), "0", kLive},
      {"req-res-logfile", only(anything(), {""}, "log of requests"), "", kImmutable},
      {"tls-auto-reload-interval",
       only(number(0, kInt32Max), {"0"}, "timed reload of certificates"), "0", kLive},
      {"unixsocketgroup", only(anything(), {""}, "choice of the socket's group"), "", kImmutable},
  });
}

// They tune Redis's own memory, threads and process.
std::vector<Setting> process_tuning() {
  return {
      {"active-defrag-cycle-max", number(1, 99), "25", kLive},
      {"active-defrag-cycle-min", number(1, 99), "1", kLive},
      {"active-defrag-ignore-bytes", bytes(1, kInt64Max), "104857600", kLive},
      {"active-defrag-max-scan-fields", number(1, kInt64Max), "1000", kLive},
      {"active-defrag-threshold-lower", number(0, 1000), "10", kLive},
      {"active-defrag-threshold-upper", number(0, 1000), "100", kLive},
      {"active-expire-effort", number(1, 10), "1", kLive},
      {"activedefrag", flag(), "no", kLive},
      {"activerehashing", flag(), "yes", kLive},
      {"always-show-logo", flag(), "no", kImmutable},
      {"array-slice-size", number(256, 65536), "4096", kLive},
      {"array-sparse-kmax", number(0, 256), "10", kLive},
      {"array-sparse-kmin", number(0, 256), "5", kLive},
      {"bio-cpulist", anything(), "", kImmutable, "bio_cpulist"},
      {"crash-log-enabled", flag(), "yes", kLive},
      {"crash-memcheck-enabled", flag(), "yes", kLive},
      {"disable-thp", flag(), "yes", kImmutable},
      {"dynamic-hz", flag(), "yes", kLive},
      {"hide-user-data-from-log", flag(), "no", kLive},
      {"hz", number(0, kInt32Max), "10", kLive},
      {"ignore-warnings", anything(), "", kLive},
      {"io-threads", number(1, 256), "1", kImmutable},
      {"jemalloc-bg-thread", flag(), "yes", kLive},
      {"key-memory-histograms", flag(), "no", kLive},
      {"lazyfree-lazy-eviction", flag(), "no", kLive},
      {"lazyfree-lazy-expire", flag(), "no", kLive},
      {"lazyfree-lazy-server-del", flag(), "no", kLive},
      {"lazyfree-lazy-user-del", flag(), "no", kLive},
      {"lazyfree-lazy-user-flush", flag(), "no", kLive},
      {"list-compress-depth", number(0, kInt32Max), "0", kLive},
      {"lookahead", number(1, kInt32Max), "16", kLive},
      {"max-new-connections-per-cycle", number(1, 1000), "10", kLive},
      {"max-new-tls-connections-per-cycle", number(1, 1000), "1", kLive},
      {"maxmemory-eviction-tenacity", number(0, 100), "10", kLive},
      {"oom-score-adj", one_of({"no", "yes", "relative", "absolute"}), "no", kLive},
      {"oom-score-adj-values", numbers(3, -2000, 2000), "0 200 800", kLive},
      {"proc-title-template", anything(), "{title} {listen-addr} {server-mode}", kLive},
      {"server-cpulist", anything(), "", kImmutable, "server_cpulist"},
      {"set-proc-title", flag(), "yes", kImmutable},
      {"vset-force-single-threaded-execution", flag(), "no", kLive},
  };
}

// They tune how Redis writes its files and feeds its replicas.
std::vector<Setting> transfer_tuning() {
  return {
      {"aof-load-corrupt-tail-max-size", number(0, kInt64Max), "0", kLive},
      {"aof-rewrite-cpulist", anything(), "", kImmutable, "aof_rewrite_cpulist"},
      {"aof-rewrite-incremental-fsync", flag(), "yes", kLive},
      {"aof-use-rdb-preamble", flag(), "yes", kLive},
      {"bgsave-cpulist", anything(), "", kImmutable, "bgsave_cpulist"},
      {"no-appendfsync-on-rewrite", flag(), "no", kLive},
      {"propagation-error-behavior", one_of({"ignore", "panic", "panic-on-replicas"}), "ignore",
       kLive},
      {"rdb-del-sync-files", flag(), "no", kLive},
      {"rdb-save-incremental-fsync", flag(), "yes", kLive},
      {"rdbchecksum", flag(), "yes", kImmutable},
      {"repl-disable-tcp-nodelay", flag(), "no", kLive},
      {"repl-diskless-load",
       one_of({"disabled", "on-empty-db", "swapdb", "flushdb", "flush-before-load"}), "disabled",
       kLive},
      {"repl-diskless-sync", flag(), "yes", kLive},
      {"repl-diskless-sync-delay", number(0, kInt32Max), "5", kLive},
      {"repl-diskless-sync-max-replicas", number(0, kInt32Max), "0", kLive},
      {"replica-full-sync-buffer-limit", bytes(0, kInt64Max), "0", kLive},
      {"replica-ignore-disk-write-errors", flag(), "no", kLive},
      {"replica-ignore-maxmemory", flag(), "yes", kLive, "slave-ignore-maxmemory"},
      {"replica-lazy-flush", flag(), "no", kLive, "slave-lazy-flush"},
      {"sanitize-dump-payload", one_of({"no", "yes", "clients"}), "no", kLive},
      {"shutdown-on-sigint", shutdown_options(), "default", kLive},
      {"shutdown-on-sigterm", shutdown_options(), "default", kLive},
      {"stop-writes-on-bgsave-error", flag(), "yes", kLive},
  };
}

// Redis too ignores them outside cluster mode.
std::vector<Setting> cluster_tuning() {
  return {
      {"cluster-allow-pubsubshard-when-down", flag(), "yes", kLive},
      {"cluster-allow-reads-when-down", flag(), "no", kLive},
      {"cluster-allow-replica-migration", flag(), "yes", kLive},
      {"cluster-announce-bus-port", number(0, 65535), "0", kLive},
      {"cluster-announce-hostname", anything(), "", kLive},
      {"cluster-announce-human-nodename", anything(), "", kLive},
      {"cluster-announce-ip", anything(), "", kLive},
      {"cluster-announce-port", number(0, 65535), "0", kLive},
      {"cluster-announce-tls-port", number(0, 65535), "0", kLive},
      {"cluster-compatibility-sample-ratio", number(0, 100), "0", kLive},
      {"cluster-config-file", anything(), "nodes.conf", kImmutable},
      {"cluster-link-sendbuf-limit", bytes(0, kUint64Max), "0", kLive},
      {"cluster-migration-barrier", number(0, kInt32Max), "1", kLive},
      {"cluster-node-timeout", number(0, kInt64Max), "15000", kLive},
      {"cluster-port", number(0, 65535), "0", kImmutable},
      {"cluster-preferred-endpoint-type", one_of({"ip", "hostname", "unknown-endpoint"}), "ip",
       kLive},
      {"cluster-replica-no-failover", flag(), "no", kLive, "cluster-slave-no-failover"},
      {"cluster-replica-validity-factor", number(0, kInt32Max), "10", kLive,
       "cluster-slave-validity-factor"},
      {"cluster-require-full-coverage", flag(), "yes", kLive},
      {"cluster-slot-migration-handoff-max-lag-bytes", bytes(0, kInt64Max), "1048576", kLive},
      {"cluster-slot-migration-write-pause-timeout", number(0, kInt64Max), "10000", kLive},
      {"cluster-slot-stats-enabled", some_of({"no", "yes", "cpu", "net", "mem"}), "no", kLive},
      {"tls-cluster", flag(), "no", kLive},
  };
}

// Redis hides these, or has retired them.
std::vector<Setting> hidden_by_redis() {
  return hide({
      {"aof-disable-auto-gc", flag(), "no", kLive},
      {"cluster-ping-interval", number(0, kInt64Max), "0", kLive},
      {"cluster-slot-migration-max-archived-tasks", number(1, kInt32Max), "32", kLive},
      {"cluster-slot-migration-sync-buffer-drain-timeout", number(0, kInt64Max), "60000", kLive},
      {"io-threads-do-reads", flag(), "no", kImmutable},
      {"key-load-delay", number(-kInt32Max - 1, kInt32Max), "0", kLive},
      {"lazyexpire-nested-arbitrary-keys", flag(), "yes", kLive},
      {"list-max-ziplist-entries", anything(), "512", kLive},
      {"list-max-ziplist-value", anything(), "64", kLive},
      {"loading-process-events-interval-bytes", number(1024, kInt32Max), "524288", kLive},
      {"lua-replicate-commands", flag(), "yes", kLive},
      {"prefetch-batch-max-size", number(0, 128), "16", kLive},
      {"rdb-key-save-delay", number(-kInt32Max - 1, kInt32Max), "0", kLive},
      {"repl-rdb-channel", flag(), "yes", kLive},
      {"use-exit-on-panic", flag(), "no", kLive},
      {"watchdog-period", number(0, kInt32Max), "0", kLive},
  });
}

// Valkey's own, which Redis's clients do not expect from CONFIG GET *.
std::vector<Setting> valkey_only() {
  return hide({
      {"active-defrag-cycle-us", number(0, 100000), "500", kLive},
      {"availability-zone", anything(), "", kLive},
      {"cluster-announce-client-ipv4", anything(), "", kLive},
      {"cluster-announce-client-ipv6", anything(), "", kLive},
      {"cluster-announce-client-port", number(0, 65535), "0", kLive},
      {"cluster-announce-client-tls-port", number(0, 65535), "0", kLive},
      {"cluster-blacklist-ttl", number(0, kInt64Max), "60", kLive},
      {"cluster-config-save-behavior", one_of({"sync", "best-effort"}), "sync", kLive},
      {"cluster-databases", number(1, kInt32Max), "1", kImmutable},
      {"cluster-manual-failover-timeout", number(1, kInt32Max), "5000", kLive},
      {"cluster-message-gossip-perc", number(1, 100), "10", kLive},
      {"cluster-slot-migration-log-max-len", number(0, kInt64Max), "1000", kLive},
      {"commandlog-large-reply-max-len", number(0, kInt64Max), "128", kLive},
      {"commandlog-large-request-max-len", number(0, kInt64Max), "128", kLive},
      {"commandlog-reply-larger-than", number(-1, kInt64Max), "1048576", kLive},
      {"commandlog-request-larger-than", number(-1, kInt64Max), "1048576", kLive},
      {"debug-context", anything(), "", kLive},
      {"dual-channel-replication-enabled", flag(), "no", kLive},
      {"enable-debug-assert", flag(), "no", kImmutable},
      {"events-per-io-thread", number(0, kInt32Max), "2", kLive},
      {"extended-redis-compatibility", flag(), "no", kLive},
      {"io-threads-always-active", flag(), "no", kLive},
      {"min-io-threads-avoid-copy-reply", number(0, kInt32Max), "7", kLive},
      {"min-string-size-avoid-copy-reply", number(0, kInt32Max), "16384", kLive},
      {"min-string-size-avoid-copy-reply-threaded", number(0, kInt32Max), "65536", kLive},
      {"mptcp", flag(), "no", kImmutable},
      {"rdb-version-check", one_of({"strict", "relaxed"}), "strict", kLive},
      {"rdma-bind", several(anything()), "", kLive},
      {"rdma-completion-vector", number(-1, kInt32Max), "-1", kImmutable},
      {"rdma-rx-size", bytes(0, kInt32Max), "1048576", kImmutable},
      {"repl-mptcp", flag(), "no", kImmutable},
      {"slot-migration-max-failover-repl-bytes", anything(), "0", kLive},
  });
}

}  // namespace

std::vector<Setting> unused_settings() {
  std::vector<Setting> rows;
  for (const std::vector<Setting>& group :
       {lacking_features(), hidden_lacking_features(), process_tuning(), transfer_tuning(),
        cluster_tuning(), hidden_by_redis(), valkey_only()}) {
    rows.insert(rows.end(), group.begin(), group.end());
  }
  return rows;
}

void log_unused_settings(const Settings& settings, const Settings& before) {
  std::vector<std::string_view> names;
  for (const auto& [name, value] : settings.unused) {
    if (!before.unused.contains(name) && find_setting(name) != nullptr) names.emplace_back(name);
  }
  if (names.empty()) return;
  spdlog::info("These settings have no effect in Spillway: {}",
               fmt::to_string(fmt::join(names, ", ")));
}

}  // namespace spillway
