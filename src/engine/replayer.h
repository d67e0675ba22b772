#pragma once

#include <cstdint>

#include "commands/services.h"
#include "engine/data_directory.h"
#include "engine/fetcher.h"
#include "engine/log_tail.h"
#include "engine/memory_budget.h"
#include "engine/warmer.h"

namespace spillway {

struct Replayed {
  LogPosition end;
  // What is left for the next checkpoint.
  LogTail tail;
  std::uint64_t commands = 0;
};

struct ReplayParts {
  DataDirectory& directory;
  Databases& databases;
  MemoryBudget& budget;
  Fetcher& fetcher;
  Warmer& warmer;
  WorkerPool& readers;
  // No logged command calls its server.
  const Services& services;
};

// Runs the log from the store's position on through the command handlers, within the memory budget.
// Throws StorageError.
Replayed replay_log(const ReplayParts& parts);

}  // namespace spillway
