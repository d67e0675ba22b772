#include <fmt/core.h>

#include <string>

#include "engine/components.h"
#include "engine/info_report.h"

namespace spillway::info_sections {
namespace {

void add_primary(InfoReport& report, const ReplicationStatus::Primary& primary,
                 std::uint64_t offset) {
  const Settings& settings = report.parts.settings;
  const bool up = primary.stage == "connected";
  report.add("master_host", primary.endpoint.host);
  report.add("master_port", primary.endpoint.port);
  report.add("master_link_status", up ? "up" : "down");
  report.add("master_last_io_seconds_ago", up ? primary.silent_seconds : -1);
  report.add("master_sync_in_progress", primary.stage == "sync");
  report.add("slave_read_repl_offset", primary.received_offset);
  report.add("slave_repl_offset", offset);
  if (primary.stage == "sync") {
    report.add("master_sync_total_bytes", primary.file_bytes);
    report.add("master_sync_read_bytes", primary.received_file_bytes);
    report.add("master_sync_last_io_seconds_ago", primary.silent_seconds);
  }
  if (!up) report.add("master_link_down_since_seconds", primary.down_seconds);
  if (!primary.failure.empty()) report.add("master_link_error", primary.failure);
  // Sentinel must not promote a copy that is known to be wrong.
  report.add("slave_priority",
             report.parts.replication.has_given_up() ? 0 : settings.replica_priority);
  report.add("slave_read_only", settings.replica_read_only);
  report.add("replica_announced", settings.replica_announced);
}

}  // namespace

void replication(InfoReport& report) {
  const ReplicationStatus status = report.parts.replication.status();
  const Settings& settings = report.parts.settings;
  report.add("role", status.primary ? "slave" : "master");
  if (status.primary) add_primary(report, *status.primary, status.offset);
  report.add("connected_slaves", status.replicas.size());
  if (settings.min_replicas_to_write > 0 && settings.min_replicas_max_lag_seconds > 0) {
    report.add("min_slaves_good_slaves", status.good_replicas);
  }
  std::size_t number = 0;
  for (const ReplicationStatus::Replica& replica : status.replicas) {
    report.add(
        fmt::format("slave{}", number++),
        fmt::format("ip={},port={},state={},offset={},lag={}", replica.endpoint.host,
                    replica.endpoint.port, replica.stage, replica.offset, replica.lag_seconds));
  }
  report.add("master_failover_state", status.failover);
  report.add("master_replid", status.id);
  report.add("master_replid2",
             status.origin ? status.origin->id : std::string(status.id.size(), '0'));
  report.add("master_repl_offset", status.offset);
  report.add("second_repl_offset",
             status.origin ? std::to_string(status.origin->offset + 1) : "-1");
  report.add("repl_backlog_active", status.has_backlog);
  report.add("repl_backlog_size", settings.repl_backlog_bytes);
  report.add("repl_backlog_first_byte_offset",
             status.has_backlog ? status.offset - status.backlog_bytes + 1 : 0);
  report.add("repl_backlog_histlen", status.backlog_bytes);
}

}  // namespace spillway::info_sections
