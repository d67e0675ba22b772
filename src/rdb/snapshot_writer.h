#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "storage/rdb/rdb_writer.h"
#include "storage/store/cursors.h"

namespace spillway::rdb {

struct Written {
  // `header_of` gives its name.
  unsigned version = 0;
  std::uint64_t keys = 0;
  std::uint64_t bytes = 0;
};

// The defaults are those of a base file.
struct WriteOptions {
  RdbStyle style;
  // Names and texts, such as "repl-id".
  std::vector<std::pair<std::string, std::string>> aux;
  // Called after about each 512 KiB. It may throw.
  std::function<void(const Written& so_far)> report_progress;
};

// Both write all that a snapshot holds as an RDB, in the oldest version that holds it. `state` is
// the snapshot's. They return nothing if cancelled first, and throw StorageError, also for a value
// that the target has no form for.
//
// The file is synced.
std::optional<Written> write_snapshot(std::unique_ptr<File> file, const Store& store,
                                      const Snapshot& snapshot, const StoreState& state,
                                      const std::atomic<bool>& cancelled,
                                      const WriteOptions& options = {});
// The sink gets its first bytes only after a walk over the keys, which finds the version.
std::optional<Written> write_snapshot(RdbWriter::Sink sink, const Store& store,
                                      const Snapshot& snapshot, const StoreState& state,
                                      const std::atomic<bool>& cancelled,
                                      const WriteOptions& options = {});

}  // namespace spillway::rdb
