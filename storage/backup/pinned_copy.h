#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "storage/aof/log_writer.h"
#include "storage/store/store.h"

namespace spillway {

// Makes `path` a data directory of hard links to the files of a running server, as a crash now
// would leave them. Returns the length of its last incr file, which is durable that far and goes on
// growing. It blocks, but holds up no writer. Throws StorageError, also once `cancelled` is set.
std::uint64_t make_pinned_copy(const Store& store, const AofDirectory& aof, LogWriter& log,
                               const std::string& path, const std::atomic<bool>& cancelled);

}  // namespace spillway
