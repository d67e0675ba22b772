#pragma once

#include <cstddef>
#include <vector>

#include "commands/services.h"
#include "commands/session.h"
#include "engine/request_batch.h"
#include "keyspace/databases.h"

namespace spillway {

struct Rehearsal {
  Databases& databases;
  Session& session;
  const Services& services;
  UnixMillis now;
};

// Runs the requests of a pipeline from `first` up to `end` without effect, each as far as its first
// cold page, and adds those to `pages`. They can then be read side by side.
void foresee_pages(const Rehearsal& rehearsal, const RequestBatch& batch, std::size_t first,
                   std::size_t end, std::vector<PageId>& pages);

}  // namespace spillway
