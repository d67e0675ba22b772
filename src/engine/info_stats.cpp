// The sections that count what has happened.

#include <chrono>
#include <string>

#include "commands/access/access_control.h"
#include "commands/client/tracking.h"
#include "commands/pubsub/channels.h"
#include "commands/scripting/scripts.h"
#include "engine/components.h"
#include "engine/info_report.h"

namespace spillway::info_sections {
namespace {

using namespace std::chrono_literals;

double to_us(std::chrono::nanoseconds time) { return static_cast<double>(time.count()) / 1e3; }
double to_ms(std::chrono::nanoseconds time) { return to_us(time) / 1e3; }

void add_traffic(InfoReport& report) {
  const TrafficStatistics& traffic = report.parts.statistics;
  const Gauges& gauges = report.parts.gauges;
  const auto add_kbps = [&](std::string_view field, std::uint64_t TrafficStatistics::*bytes) {
    report.add(field, gauges.per_second(bytes) / kKiB);
  };
  report.add("total_connections_received", traffic.connections);
  report.add("total_commands_processed", report.parts.services.activity->total_calls());
  report.add("instantaneous_ops_per_sec", static_cast<std::uint64_t>(gauges.calls_per_second()));
  report.add("total_net_input_bytes", traffic.input_bytes);
  report.add("total_net_output_bytes", traffic.output_bytes);
  add_kbps("instantaneous_input_kbps", &TrafficStatistics::input_bytes);
  add_kbps("instantaneous_output_kbps", &TrafficStatistics::output_bytes);
  report.add("rejected_connections", traffic.rejected_connections);
  report.add("evicted_clients", traffic.evicted_clients);
  report.add("total_reads_processed", traffic.reads);
  report.add("total_writes_processed", traffic.writes);
  report.add("io_threaded_reads_processed", 0);
  report.add("io_threaded_writes_processed", 0);
  report.add("client_query_buffer_limit_disconnections", traffic.input_limit_disconnections);
  report.add("client_output_buffer_limit_disconnections", traffic.output_limit_disconnections);
}

void add_keys(InfoReport& report) {
  const KeyspaceStatistics& keys = report.parts.databases.ledger().statistics;
  report.add("expired_subkeys", keys.expired_fields);
  report.add("expired_keys", keys.expired_keys);
  // Spilling loses no key.
  report.add("evicted_keys", 0);
  report.add("keyspace_hits", keys.hits);
  report.add("keyspace_misses", keys.misses);
}

void add_denials(InfoReport& report) {
  const DenialCounts& denials = report.parts.services.access->denials();
  report.add("acl_access_denied_auth", denials.auth);
  report.add("acl_access_denied_cmd", denials.cmd);
  report.add("acl_access_denied_key", denials.key);
  report.add("acl_access_denied_channel", denials.channel);
  report.add("acl_access_denied_tls_cert", denials.tls_cert);
}

template <typename Visit>
void for_each_command(const InfoReport& report, Visit visit) {
  for (const CommandSpec* spec : all_commands()) {
    const CommandStatistics* const statistics =
        report.parts.services.activity->statistics_of(*spec);
    if (statistics != nullptr) visit(spec->name, *statistics);
  }
}

}  // namespace

void stats(InfoReport& report) {
  const Services& services = report.parts.services;
  const SlowCalls& slow = services.activity->slow_calls();
  const ReplicationStatus replicas = report.parts.replication.status();
  add_traffic(report);
  report.add("sync_full", replicas.full_syncs);
  report.add("sync_partial_ok", replicas.partial_syncs);
  report.add("sync_partial_err", replicas.refused_partial_syncs);
  add_keys(report);
  report.add("evicted_scripts", services.scripts->statistics(report.unit).evicted_scripts);
  report.add("pubsub_channels", services.channels->count(Topic::kChannel));
  report.add("pubsub_patterns", services.channels->count(Topic::kPattern));
  // MIGRATE keeps no connection between calls.
  report.add("migrate_cached_sockets", 0);
  report.add("pubsubshard_channels", services.channels->count(Topic::kShardChannel));
  report.add("latest_fork_usec", 0);
  report.add("total_forks", 0);
  report.add("tracking_total_keys", services.tracking->keys());
  report.add("tracking_total_items", services.tracking->items());
  report.add("tracking_total_prefixes", services.tracking->prefixes());
  report.add("total_error_replies", services.activity->errors().total());
  report.add("slowlog_commands_count", slow.count);
  report.add("slowlog_commands_time_ms_max", to_ms(slow.longest));
  report.add("slowlog_commands_time_ms_sum", to_ms(slow.time));
  add_denials(report);
}

void commandstats(InfoReport& report) {
  for_each_command(report, [&](std::string_view name, const CommandStatistics& each) {
    std::string line = fmt::format(
        "calls={},usec={},usec_per_call={:.2f},rejected_calls={},failed_calls={}", each.calls,
        each.time / 1us, each.calls > 0 ? to_us(each.time) / static_cast<double>(each.calls) : 0,
        each.rejections, each.failures);
    if (each.slow.count > 0) {
      line += fmt::format(",slowlog_count={},slowlog_time_ms_sum={:.2f},slowlog_time_ms_max={:.2f}",
                          each.slow.count, to_ms(each.slow.time), to_ms(each.slow.longest));
    }
    report.add(fmt::format("cmdstat_{}", name), line);
  });
}

void errorstats(InfoReport& report) {
  for (const auto& [code, count] : report.parts.services.activity->errors().by_code()) {
    report.add("errorstat_" + code, fmt::format("count={}", count));
  }
}

void latencystats(InfoReport& report) {
  const Settings& settings = report.parts.settings;
  if (!settings.latency_tracking || settings.latency_percentiles.empty()) return;
  for_each_command(report, [&](std::string_view name, const CommandStatistics& each) {
    if (each.latencies.count() == 0) return;
    std::string line;
    for (const double percent : settings.latency_percentiles) {
      line += fmt::format("{}p{}={:.3f}", line.empty() ? "" : ",", percent,
                          to_us(each.latencies.percentile(percent)));
    }
    report.add(fmt::format("latency_percentiles_usec_{}", name), line);
  });
}

}  // namespace spillway::info_sections
