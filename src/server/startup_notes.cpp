#include "server/startup_notes.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <cerrno>
#include <cstddef>
#include <string_view>
#include <system_error>

#include "config/setting.h"
#include "config/unused_settings.h"
#include "engine/memory_budget.h"
#include "spillway/byte_buffer.h"
#include "spillway/text.h"

namespace spillway {
namespace {

struct Remedy {
  int error;
  std::string_view advice;
};

constexpr Remedy kRemedies[] = {
    {EADDRINUSE, "Stop the program that listens there, or choose another port or socket"},
    {EADDRNOTAVAIL, "Choose an address that this machine has"},
    {EACCES, "Give the server's user access to it, or choose another. Ports below 1024 need root"},
    {EROFS, "Choose a folder that can be written. Under systemd, add it to ReadWritePaths"},
    {ENOSPC, "Make room on that disk, but delete none of the server's files"},
    {EDQUOT, "Raise the quota of the server's user"},
    {EFBIG, "Raise the limit on file sizes: `ulimit -f`, or LimitFSIZE under systemd"},
    {EMFILE, "Raise the limit on open files: `ulimit -n`, or LimitNOFILE under systemd"},
    {EAGAIN, "Raise the limit on threads: `ulimit -u`, or TasksMax under systemd"},
    {EIO, "Look for the disk's errors in `dmesg`, and restore a backup on a sound disk"},
};

}  // namespace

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

// The system's errors come through asio, OpenSSL and RocksDB, which have only its words in common.
std::string with_advice(const std::exception& failure) {
  const std::string_view message = failure.what();
  for (const Remedy& remedy : kRemedies) {
    if (message.find(std::generic_category().message(remedy.error)) != std::string_view::npos) {
      return fmt::format("{}. {}", message, remedy.advice);
    }
  }
  if (dynamic_cast<const SettingError*>(&failure) == nullptr) return std::string(message);
  return fmt::format("{}. Correct that and start again: docs/settings.md describes each setting",
                     message);
}

}  // namespace spillway
