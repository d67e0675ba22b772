#include "server/startup_notes.h"

#include <spdlog/spdlog.h>

#include <cstddef>

#include "config/unused_settings.h"
#include "engine/memory_budget.h"
#include "spillway/byte_buffer.h"
#include "spillway/text.h"

namespace spillway {

void log_startup_notes(const Settings& settings) {
  const std::size_t memory = resolve_maxmemory(settings.maxmemory_bytes);
  spdlog::info("Spillway {} starts in {} with {} MiB of memory", SPILLWAY_VERSION,
               quote(settings.dir), memory / kMiB);
  if (memory < MemoryBudget::kTotalBytesMin) {
    spdlog::warn("The process needs about {} MiB, and will exceed maxmemory",
                 MemoryBudget::kTotalBytesMin / kMiB);
  }
  if (!settings.appendonly) {
    spdlog::info(
        "appendonly no: every write is still logged and kept, but not as an AOF that Redis "
        "could load");
  }
  if (settings.appendfsync != FsyncPolicy::kAlways) {
    const bool timed = settings.appendfsync == FsyncPolicy::kEverySecond;
    spdlog::warn(
        "appendfsync {}: a crash of the process loses nothing, but a power cut can lose the writes "
        "{}. With appendfsync always it loses none",
        timed ? "everysec" : "no",
        timed ? "of the last second or so" : "that the kernel has not yet put on the disk");
  }
  if (settings.maxmemory_policy != MemoryPolicy::kNoEviction) {
    spdlog::info("maxmemory-policy only chooses which keys move to disk: none is ever dropped");
  }
  log_unused_settings(settings, {});
}

}  // namespace spillway
