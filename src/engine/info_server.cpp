// The sections on the process and its connections.

#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "commands/client/tracking.h"
#include "commands/filters/module_commands.h"
#include "commands/pubsub/channels.h"
#include "commands/redis_version.h"
#include "engine/components.h"
#include "engine/engine.h"
#include "engine/info_report.h"

namespace spillway::info_sections {
namespace {

using namespace std::chrono_literals;

void add_listeners(InfoReport& report) {
  const Settings& settings = report.parts.settings;
  std::string addresses;
  for (const std::string& address : settings.bind) addresses += ",bind=" + address;
  if (settings.port != 0) {
    report.add("listener0", fmt::format("name=tcp{},port={}", addresses, settings.port));
  }
  if (!settings.unixsocket.empty())
    report.add("listener1", "name=unix,bind=" + settings.unixsocket);
  if (settings.tls_port != 0) {
    report.add("listener2", fmt::format("name=tls{},port={}", addresses, settings.tls_port));
  }
}

void add_cpu_times(InfoReport& report, int whose, std::string_view suffix) {
  rusage usage{};
  getrusage(whose, &usage);
  const auto seconds = [](timeval time) {
    return fmt::format("{}.{:06}", time.tv_sec, time.tv_usec);
  };
  report.add(fmt::format("used_cpu_sys{}", suffix), seconds(usage.ru_stime));
  report.add(fmt::format("used_cpu_user{}", suffix), seconds(usage.ru_utime));
}

}  // namespace

void server(InfoReport& report) {
  const Components& parts = report.parts;
  const Settings& settings = parts.settings;
  utsname kernel{};
  uname(&kernel);
  const auto uptime = parts.clock.instant() - parts.started_at;
  std::error_code unknown;
  report.add("redis_version", kRedisVersion);
  report.add("spillway_version", SPILLWAY_VERSION);
  // As Redis has them when it is not built from its repository.
  report.add("redis_git_sha1", "00000000");
  report.add("redis_git_dirty", 0);
  report.add("redis_mode", "standalone");
  report.add("os", fmt::format("{} {} {}", kernel.sysname, kernel.release, kernel.machine));
  report.add("arch_bits", 8 * sizeof(void*));
  report.add("monotonic_clock", "POSIX clock_gettime");
  report.add("multiplexing_api", "epoll");
  report.add("gcc_version", fmt::format("{}.{}.{}", __GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__));
  report.add("process_id", getpid());
  report.add_setting("process_supervised", "supervised");
  report.add("run_id", fmt::format("{:016x}{:016x}{:08x}", parts.run_seed,
                                   hash_bytes("run", parts.run_seed), getpid()));
  report.add("tcp_port", settings.port != 0 ? settings.port : settings.tls_port);
  report.add("server_time_usec", std::chrono::system_clock::now().time_since_epoch() / 1us);
  report.add("uptime_in_seconds", uptime / 1s);
  report.add("uptime_in_days", uptime / 24h);
  report.add("hz", 1s / Engine::kTickPeriod);
  report.add("configured_hz", 1s / Engine::kTickPeriod);
  report.add("executable", std::filesystem::read_symlink("/proc/self/exe", unknown).string());
  report.add("config_file", settings.config_file);
  report.add("io_threads_active", 0);
  add_listeners(report);
}

void clients(InfoReport& report) {
  Components& parts = report.parts;
  const BlockedClients& blocked = parts.executor.blocked();
  std::size_t connected = 0;
  std::size_t watching = 0;
  std::size_t active = 0;
  std::size_t input_bytes_max = 0;
  std::uint64_t output_bytes_max = 0;
  for (const auto& [id, session] : parts.services.sessions->by_id) {
    const Link::Usage usage = session->link->usage();
    connected += session->role != Role::kReplica ? 1 : 0;
    watching += session->watched.empty() ? 0 : 1;
    active += report.unit.now() - session->active_at < 1s ? 1 : 0;
    input_bytes_max = std::max(input_bytes_max, usage.input_bytes + usage.input_room_bytes);
    output_bytes_max = std::max(output_bytes_max, usage.unsent_bytes);
  }
  report.add("connected_clients", connected);
  report.add("cluster_connections", 0);
  report.add("maxclients", parts.settings.maxclients);
  report.add("client_recent_max_input_buffer", input_bytes_max);
  report.add("client_recent_max_output_buffer", output_bytes_max);
  report.add("blocked_clients", blocked.size() + parts.scheduler.paused_clients());
  report.add("tracking_clients", parts.services.tracking->clients());
  report.add("pubsub_clients", parts.services.channels->subscribed_sessions());
  report.add("watching_clients", watching);
  report.add("clients_in_timeout_table", blocked.deadlines());
  report.add("active_clients", active);
  report.add("total_watched_keys", parts.databases.watches().size() - blocked.keys());
  report.add("total_blocking_keys", blocked.keys());
  report.add("total_blocking_keys_on_nokey", blocked.keys_awaiting_any_change());
}

// The executor does all the reading and writing.
void threads(InfoReport& report) {
  const Components& parts = report.parts;
  report.add("io_thread_0",
             fmt::format("clients={},reads={},writes={}", parts.services.sessions->by_id.size(),
                         parts.statistics.reads, parts.statistics.writes));
}

void cpu(InfoReport& report) {
  add_cpu_times(report, RUSAGE_SELF, "");
  add_cpu_times(report, RUSAGE_CHILDREN, "_children");
  add_cpu_times(report, RUSAGE_THREAD, "_main_thread");
}

void modules(InfoReport& report) {
  report.add("module", fmt::format("name={},ver={},api=1,filters=0,usedby=[],using=[],options=[]",
                                   kBloomModuleName, kBloomModuleVersion));
}

void cluster(InfoReport& report) { report.add("cluster_enabled", false); }

}  // namespace spillway::info_sections
