#include "server/metrics.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "engine/observation.h"
#include "spillway/value.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;
using prometheus::ClientMetric;
using prometheus::MetricFamily;
using prometheus::MetricType;

// A metric that is one field of INFO.
struct FieldMetric {
  std::string_view field;
  std::string_view name;
  std::string_view help;
  // What one unit of the field is in the metric's.
  double unit = 1;
  // For a field that holds a word: the one that counts as 1.
  std::string_view word;
};

constexpr double kMillisecond = 1e-3;
constexpr double kMicrosecond = 1e-6;

constexpr FieldMetric kFieldMetrics[] = {
    {"uptime_in_seconds", "uptime_seconds", "Time since the start"},
    {"used_cpu_user", "cpu_user_seconds_total", "Processor time of the process"},
    {"used_cpu_sys", "cpu_system_seconds_total", "Processor time of the kernel on its behalf"},
    {"connected_clients", "connected_clients", "Connections, without replicas"},
    {"blocked_clients", "blocked_clients", "Clients in a blocking command or a pause"},
    {"total_connections_received", "connections_total", "Connections accepted"},
    {"rejected_connections", "rejected_connections_total", "Connections turned away"},
    {"total_net_input_bytes", "received_bytes_total", "Bytes read from clients"},
    {"total_net_output_bytes", "sent_bytes_total", "Bytes written to clients"},

    {"maxmemory", "memory_limit_bytes", "The bound on memory that is in force"},
    {"used_memory_rss", "memory_resident_bytes", "Resident memory of the process"},
    {"hot_bytes", "hot_bytes", "Memory of the keys and pages that are in memory"},
    {"hot_bytes_max", "hot_limit_bytes", "The room for those"},
    {"hot_keys", "hot_keys", "Keys in memory"},
    {"cold_keys", "cold_keys", "Keys on disk alone"},

    {"keyspace_hits", "keyspace_hits_total", "Reads of a key that exists"},
    {"keyspace_misses", "keyspace_misses_total", "Reads of a key that does not"},
    {"expired_keys", "expired_keys_total", "Keys that have expired"},
    {"key_lookups", "key_lookups_total", "Lookups of a key"},
    {"fetched_keys", "fetched_keys_total", "Keys read from the store while other clients went on"},
    {"blocking_reads", "blocking_key_reads_total", "Keys read from the store while all waited"},
    {"fetched_pages", "fetched_pages_total", "Pages read from the store by the fetch threads"},
    {"pages_read_in_place", "blocking_page_reads_total", "Pages read by a command itself"},
    {"spilled_keys", "spilled_keys_total", "Keys that have left memory"},
    {"spilled_pages", "spilled_pages_total", "Pages that have left memory"},

    {"log_syncs", "log_syncs_total", "Syncs of the log"},
    {"log_sync_usec", "log_sync_seconds_total", "The time that they took", kMicrosecond},
    {"checkpoints", "checkpoints_total", "Checkpoints that have reached the store"},
    {"last_checkpoint_ms", "last_checkpoint_seconds", "The time that the last took", kMillisecond},
    {"last_checkpoint_status", "checkpoint_failing", "1 if the last attempt failed", 1, "err"},
    {"checkpoint_lag_ms", "checkpoint_lag_seconds",
     "The estimated time to replay the writes that the store lacks", kMillisecond},
    {"dirty_bytes", "dirty_bytes", "Memory that cannot spill before a checkpoint"},
    {"write_pauses", "write_pauses_total", "Waits of a writer for a checkpoint or the log"},
    {"sorted_runs", "sorted_runs", "Compaction debt: the sorted runs that a read may have to ask"},

    {"disk_bytes", "store_bytes", "Disk space of the store"},
    {"aof_current_size", "log_bytes", "Disk space of the log, with its base file"},
    {"disk_free_bytes", "disk_free_bytes", "Room on the disk"},
    {"aof_last_bgrewrite_status", "log_rewrite_failing", "1 if the last rewrite failed", 1, "err"},

    {"role", "is_replica", "1 while it follows a primary", 1, "slave"},
    {"connected_slaves", "connected_replicas", "Replicas that follow it"},
    {"master_link_status", "primary_link_up", "On a replica, 1 while its link works", 1, "up"},
    {"master_repl_offset", "replication_offset_bytes", "How far it is in the stream of writes"},
};

constexpr std::chrono::nanoseconds kLatencyBounds[] = {1us,   2500ns, 5us,  10us,  25us, 100us,
                                                       250us, 1ms,    10ms, 100ms, 1s};

using Metrics = std::vector<MetricFamily>;
using Fields = std::map<std::string, std::string>;

// By Prometheus's convention, the name tells a counter from a gauge.
MetricFamily& add_family(Metrics& metrics, std::string_view name, std::string_view help) {
  return metrics.emplace_back(
      MetricFamily{.name = fmt::format("spillway_{}", name),
                   .help = std::string(help),
                   .type = name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge});
}

template <typename Number>
ClientMetric& add_sample(MetricFamily& family, Number value) {
  ClientMetric& sample = family.metric.emplace_back();
  sample.counter.value = sample.gauge.value = static_cast<double>(value);
  return sample;
}

// Scripts and replicas choose some of this text, and one byte that is not UTF-8 fails a scrape.
void set_label(ClientMetric& sample, const char* name, std::string_view text) {
  sample.label = {{name, absl::CHexEscape({text.data(), text.size()})}};
}

double to_seconds(std::chrono::duration<double> time) { return time.count(); }

Fields fields_of(const std::string& info) {
  Fields fields;
  for (const absl::string_view line : absl::StrSplit(info, "\r\n")) {
    std::pair<std::string, std::string> field = absl::StrSplit(line, absl::MaxSplits(':', 1));
    fields.insert(std::move(field));
  }
  return fields;
}

void add_fields(Metrics& metrics, const Fields& fields) {
  for (const FieldMetric& row : kFieldMetrics) {
    MetricFamily& family = add_family(metrics, row.name, row.help);
    const auto field = fields.find(std::string(row.field));
    if (field == fields.end()) continue;
    if (!row.word.empty()) {
      add_sample(family, field->second == row.word);
    } else if (double value = 0; absl::SimpleAtod(field->second, &value)) {
      add_sample(family, value * row.unit);
    }
  }
}

void add_types(Metrics& metrics, const Fields& fields) {
  MetricFamily& family = add_family(metrics, "type_bytes", "Disk space of the store, by `type`");
  for (const std::string_view type : kTypeNames) {
    const auto field = fields.find(fmt::format("disk_bytes_{}", type));
    if (double bytes = 0; field != fields.end() && absl::SimpleAtod(field->second, &bytes)) {
      set_label(add_sample(family, bytes), "type", type);
    }
  }
}

void add_calls(Metrics& metrics, const Observation& observation) {
  MetricFamily& family = add_family(metrics, "commands_total", "Calls, by `command`");
  for (const auto& [name, statistics] : observation.commands) {
    set_label(add_sample(family, statistics.calls), "command", name);
  }
}

void add_latencies(Metrics& metrics, const Observation& observation) {
  MetricFamily& family =
      add_family(metrics, "command_duration_seconds", "The executor's time for each `command`");
  family.type = MetricType::Histogram;
  if (!observation.tracks_latency) return;
  for (const auto& [name, statistics] : observation.commands) {
    ClientMetric& sample = family.metric.emplace_back();
    set_label(sample, "command", name);
    sample.histogram.sample_count = statistics.latencies.count();
    sample.histogram.sample_sum = to_seconds(statistics.time);
    for (const std::chrono::nanoseconds bound : kLatencyBounds) {
      sample.histogram.bucket.push_back(
          {statistics.latencies.count_through(bound), to_seconds(bound)});
    }
  }
}

void add_errors(Metrics& metrics, const Observation& observation) {
  MetricFamily& family = add_family(metrics, "errors_total", "Error replies, by `code`");
  for (const auto& [code, count] : observation.errors) {
    set_label(add_sample(family, count), "code", code);
  }
}

void add_replicas(Metrics& metrics, const ReplicationStatus& status) {
  // Two may give the same address, but a series may come only once.
  std::map<std::string, std::uint64_t> lags;
  for (const ReplicationStatus::Replica& replica : status.replicas) {
    std::uint64_t& lag = lags[fmt::format("{}:{}", replica.endpoint.host, replica.endpoint.port)];
    lag = std::max(lag, status.offset - std::min(status.offset, replica.offset));
  }
  MetricFamily& family =
      add_family(metrics, "replica_lag_bytes", "Writes that each `replica` has yet to acknowledge");
  for (const auto& [address, lag] : lags) set_label(add_sample(family, lag), "replica", address);
}

}  // namespace

std::vector<MetricFamily> to_metrics(const Observation* observation) {
  const Observation nothing;
  const Observation& seen = observation != nullptr ? *observation : nothing;
  const Fields fields = fields_of(seen.info);
  Metrics metrics;
  add_sample(add_family(metrics, "responsive", "0 while it starts, stops or is held up"),
             observation != nullptr);
  add_calls(metrics, seen);
  add_latencies(metrics, seen);
  add_errors(metrics, seen);
  add_fields(metrics, fields);
  add_replicas(metrics, seen.replication);
  add_types(metrics, fields);
  return metrics;
}

}  // namespace spillway
