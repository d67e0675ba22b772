#include "durability/journal.h"

#include <fmt/core.h>

#include <map>

namespace spillway {
namespace {

std::string activity_of(const Step& step, bool rotating) {
  static const std::map<std::string, std::string> kByThread = {
      {"log-writer", "commit"},          {"log-syncer", "commit"},
      {"checkpointer", "checkpoint"},    {"rocksdb:low", "compaction"},
      {"store-keeper", "compaction"},    {"saver", "save"},
      {"base-rewriter", "base rewrite"}, {"file-pinner", "backup"}};
  const bool builds_store = step.stage == "import" || step.stage == "full sync";
  if (step.thread == "checkpointer" && builds_store) return step.stage;
  if (step.thread == "log-writer" && rotating) return "rotation";
  const auto found = kByThread.find(step.thread);
  return found != kByThread.end() ? found->second : step.stage;
}

}  // namespace

std::vector<std::string> kinds_of_steps(const Journal& journal) {
  std::vector<std::string> kinds;
  std::map<std::string, std::string> last_of_thread;
  bool rotating = false;
  for (const Step& step : journal) {
    std::string& last = last_of_thread[step.thread];
    const bool by_writer = step.thread == "log-writer";
    rotating |= by_writer && step.operation == "truncate";
    std::string kind =
        fmt::format("{}: {} {}", activity_of(step, rotating), step.operation, step.file);
    if (step.change.kind == DiskChange::Kind::kSync && last != "write " + step.file) {
      kind += ", after " + last;
    }
    rotating &= !by_writer || !last.starts_with("rename");
    last = fmt::format("{} {}", step.operation, step.file);
    kinds.push_back(std::move(kind));
  }
  return kinds;
}

std::size_t next_sync_of(NodeId node, const Journal& journal, std::size_t from) {
  for (; from + 1 < journal.size(); ++from) {
    const DiskChange& change = journal[from].change;
    if (change.kind == DiskChange::Kind::kSync && change.node == node) break;
  }
  return from;
}

Disk disk_before(std::size_t step, const Journal& journal, Disk start) {
  for (std::size_t index = 0; index < step; ++index) start.apply(journal[index].change);
  return start;
}

}  // namespace spillway
