#include <unistd.h>

#include <fstream>

#include "commands/activity/memory_figures.h"
#include "engine/components.h"
#include "engine/info.h"
#include "engine/info_report.h"
#include "keyspace/allocator_report.h"

namespace spillway {

MemoryFigures measure_memory(Components& parts, Unit& unit) {
  std::size_t mapped_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  const allocator::Statistics heap = allocator::statistics();
  parts.gauges.note_memory(heap.allocated_bytes);
  MemoryFigures figures = {
      .heap = heap,
      .rss_bytes = resident_pages * static_cast<std::size_t>(getpagesize()),
      .limit_bytes = parts.budget.total_bytes(),
      .peak_bytes = parts.gauges.peak_bytes(),
      .startup_bytes = parts.gauges.startup_bytes(),
      .block_cache_bytes = parts.store.cached_bytes(),
      .log_buffer_bytes = parts.committer.backlog_bytes(),
      .replication_backlog_bytes = parts.replication.status().backlog_memory_bytes,
      .scripts = parts.services.scripts->statistics(unit)};

  Databases& databases = parts.databases;
  std::size_t table_bytes = databases.pages().resident().table().bytes();
  for (const std::uint32_t index : databases.in_use()) {
    const std::size_t bytes = databases.at(index).resident().table().bytes();
    table_bytes += bytes;
    if (index < databases.size() && databases.at(index).hot().keys > 0) {
      figures.table_bytes[index] = bytes;
    }
  }
  figures.dataset_bytes = surplus(databases.ledger().resident_bytes, table_bytes);
  for (const auto& [id, session] : parts.services.sessions->by_id) {
    (session->role == Role::kReplica ? figures.replica_bytes : figures.client_bytes) +=
        session->link->usage().memory_bytes;
  }
  return figures;
}

}  // namespace spillway

namespace spillway::info_sections {
namespace {

void add_excess(InfoReport& report, std::string_view name, Excess excess) {
  report.add(fmt::format("{}_ratio", name), excess.ratio());
  report.add(fmt::format("{}_bytes", name), excess.bytes());
}

void add_scripts(InfoReport& report, const MemoryFigures& figures) {
  const ScriptStatistics& scripts = figures.scripts;
  report.add_bytes("used_memory_lua", scripts.eval_vm_bytes);
  report.add("used_memory_vm_eval", scripts.eval_vm_bytes);
  report.add("used_memory_scripts_eval", scripts.script_bytes);
  report.add("number_of_cached_scripts", scripts.cached_scripts);
  report.add("number_of_functions", scripts.functions);
  report.add("number_of_libraries", scripts.libraries);
  report.add("used_memory_vm_functions", scripts.function_vm_bytes);
  report.add_bytes("used_memory_vm_total", figures.interpreter_bytes());
  report.add("used_memory_functions", scripts.function_bytes);
  report.add_bytes("used_memory_scripts", scripts.script_bytes + scripts.function_bytes);
}

}  // namespace

void memory(InfoReport& report) {
  const MemoryFigures figures = measure_memory(report.parts, report.unit);
  report.add_bytes("used_memory", figures.used_bytes());
  report.add_bytes("used_memory_rss", figures.rss_bytes);
  report.add_bytes("used_memory_peak", figures.peak_bytes);
  report.add("used_memory_peak_time", to_unix_ms(report.parts.gauges.peak_time()) / 1000);
  report.add("used_memory_peak_perc", fmt::format("{:.2f}%", figures.peak_percent()));
  report.add("used_memory_overhead", figures.overhead_bytes());
  report.add("used_memory_startup", figures.startup_bytes);
  report.add("used_memory_dataset", figures.dataset_bytes);
  report.add("used_memory_dataset_perc", fmt::format("{:.2f}%", figures.dataset_percent()));
  report.add("allocator_allocated", figures.heap.allocated_bytes);
  report.add("allocator_active", figures.heap.active_bytes);
  report.add("allocator_resident", figures.heap.resident_bytes);
  report.add("allocator_muzzy", 0);
  report.add_bytes("total_system_memory",
                   static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * getpagesize()));
  add_scripts(report, figures);
  report.add_bytes("maxmemory", figures.limit_bytes);
  report.add_setting("maxmemory_policy", "maxmemory-policy");
  add_excess(report, "allocator_frag", figures.heap_fragmentation());
  add_excess(report, "allocator_rss", figures.heap_retention());
  add_excess(report, "rss_overhead", figures.outside_heap());
  add_excess(report, "mem_fragmentation", figures.fragmentation());
  report.add("mem_not_counted_for_evict", 0);
  report.add("mem_replication_backlog", figures.replication_backlog_bytes);
  report.add("mem_total_replication_buffers",
             figures.replication_backlog_bytes + figures.replica_bytes);
  report.add("mem_clients_slaves", figures.replica_bytes);
  report.add("mem_clients_normal", figures.client_bytes);
  report.add("mem_cluster_links", 0);
  report.add("mem_aof_buffer", figures.log_buffer_bytes);
  report.add("mem_allocator", allocator::name());
  report.add("mem_overhead_db_hashtable_rehashing", 0);
  report.add("active_defrag_running", report.parts.budget.defragmenting());
  // No thread frees values.
  report.add("lazyfree_pending_objects", 0);
  report.add("lazyfreed_objects", 0);
}

}  // namespace spillway::info_sections
