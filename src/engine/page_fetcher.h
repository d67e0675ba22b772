#pragma once

#include <functional>
#include <vector>

#include "engine/mailbox.h"
#include "keyspace/databases.h"
#include "spillway/worker_pool.h"

namespace spillway {

// Has other threads read the pages that a command met cold. For the executor alone.
class PageFetcher {
 public:
  PageFetcher(Databases& databases, WorkerPool& readers, Mailbox& mailbox)
      : databases_(databases), readers_(readers), mailbox_(mailbox) {}

  // Brings in what it can and then calls `done`, with nothing spilled in between.
  void start(std::vector<PageId> pages, std::function<void()> done);

 private:
  struct Job;

  void install(const Job& job);

  Databases& databases_;
  WorkerPool& readers_;
  Mailbox& mailbox_;
};

}  // namespace spillway
