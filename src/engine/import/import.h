#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "config/settings.h"
#include "spillway/clock.h"
#include "storage/aof/aof_reader.h"
#include "storage/file/file_system.h"

// Ways to build a whole data directory. Each takes the directory's lock, works in a folder of its
// own within `maxmemory`, and puts the result in place only once it is durable. None changes its
// source or deletes anything: what is in the way moves to a new folder beside it. A failure throws
// StorageError, and leaves the directory's data as it was.
namespace spillway {

struct ImportProgress {
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_total = 0;
};

// The `maxmemory` that keeps an import within `bytes`. The budget learns of what RocksDB and the
// allocator take only after they have taken it.
constexpr std::uint64_t import_budget_within(std::uint64_t bytes) { return bytes / 4 * 3; }

struct ImportJob {
  FileSystem& files;
  const Clock& clock;
  // Start from default_settings(). `dir` is the directory to build, and is created if its parent
  // exists. `maxmemory`, `databases`, `aof-load-truncated` and the limits of encodings apply.
  Settings settings;
  // Without this, a directory that holds a store, a log, or a dump other than the source is
  // refused.
  bool replace = false;
  // Leaves out the values and commands that Spillway lacks, in place of stopping at the first.
  bool skip_unsupported = false;
  // Leaves it to the server to write a base file, unless the source can serve as one.
  bool defer_base = false;
  // Called often, on the caller's thread. What it throws ends the import.
  std::function<void(const ImportProgress&)> progress;
};

struct ImportReport {
  // In the new store.
  std::uint64_t keys = 0;
  std::uint64_t libraries = 0;
  // Keys of an RDB file that were overdue, and left out. Those of a log stay until the server runs.
  std::uint64_t expired_keys = 0;
  std::uint64_t commands = 0;
  // Commands that the data made fail, as it would in Redis.
  std::uint64_t failed_commands = 0;
  // How many keys or commands were left out, by the name of the type or the command.
  std::map<std::string, std::uint64_t> skipped;
  // The end of the log that was left out.
  std::optional<AofFault> torn;
  // The last that the source states.
  std::optional<UnixMillis> last_time;
  // The folder that holds what was in the way, or empty.
  std::string set_aside_in;
};

ImportReport import_rdb(const ImportJob& job, const std::string& path);
ImportReport import_aof(const ImportJob& job, const AofLayout& log);

// Starts from a copy of a store, which `copy_store` puts into the folder at the path that it is
// given, and goes on with the commits after that store's position. `log` has incr files with their
// sequence numbers, of which those before that position are passed over. It may have none.
ImportReport import_store(const ImportJob& job,
                          absl::FunctionRef<void(const std::string& store_path)> copy_store,
                          const AofLayout& log);

// Makes a new store from the directory's own base and incr files, which stay in use. It needs no
// `replace`.
ImportReport rebuild_store(const ImportJob& job);

}  // namespace spillway
