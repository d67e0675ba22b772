#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "engine/mailbox.h"
#include "engine/member_prefetcher.h"
#include "engine/request_batch.h"
#include "keyspace/databases.h"
#include "spillway/worker_pool.h"

namespace spillway {

// Readies the keys of a batch before its requests run: hot ones into the processor's cache, and
// cold ones into memory, read by other threads. No command is wrong without it.
// For the executor alone.
class Fetcher {
 public:
  // The cold keys of some requests, and what was read for them.
  struct Job;

  struct Plan {
    // The requests up to here are ready, once the job is done if there is one.
    std::size_t end = 0;
    std::shared_ptr<Job> job;
  };

  Fetcher(Databases& databases, const Store& store, WorkerPool& readers, Mailbox& mailbox);

  // Looks from request `first`, which runs in `database`, up to the next request that needs more
  // than its keys. With `blind_writes_too`, keys that are only overwritten are fetched as well.
  Plan look_ahead(const RequestBatch& batch, std::size_t first, std::uint32_t database,
                  bool blind_writes_too);

  // Both read up to a cap of bytes, bring the keys in, and then tell how far the requests are
  // ready: past the first at least. Nothing spills in between, so those requests find their keys if
  // they run at once.
  void start(const Plan& plan, std::function<void(std::size_t ready_end)> done);
  std::size_t run(const Plan& plan);

 private:
  struct Wanted {
    HashedName name;
    Keyspace* keyspace;
    std::uint32_t request;
    // What to prefetch next.
    const void* address;
  };

  void prefetch_entries();
  void prefetch_members(const RequestBatch& batch);
  std::shared_ptr<Job> collect_cold(const RequestBatch& batch, bool blind_writes_too);
  std::size_t lanes_for(const Job& job) const;
  std::size_t install(const Job& job);

  Databases& databases_;
  const Store& store_;
  WorkerPool& readers_;
  Mailbox& mailbox_;
  const CommandSpec* select_;
  std::vector<Wanted> wanted_;
  MemberPrefetcher members_{databases_.pages()};
  std::size_t jobs_under_way_ = 0;
  // The recent peak of a value's size. Large values are read few at a time, to keep to the cap.
  std::size_t typical_bytes_ = 16 * kKiB;
};

}  // namespace spillway
