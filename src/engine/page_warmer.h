#pragma once

#include <memory>

#include "engine/mailbox.h"
#include "keyspace/databases.h"
#include "spillway/worker_pool.h"

namespace spillway {

// Fills the memory that keys have left free with pages, reading the store in order.
// For the executor alone.
class PageWarmer {
 public:
  PageWarmer(Databases& databases, WorkerPool& readers, Mailbox& mailbox);
  ~PageWarmer();

  void start();
  void stop() { stopped_ = true; }
  bool active() const { return reading_ != nullptr; }

 private:
  struct Reading;

  void read_batch();
  void install_batch();

  Databases& databases_;
  WorkerPool& readers_;
  Mailbox& mailbox_;
  bool stopped_ = false;
  // A reader has it to itself while a batch is under way.
  std::unique_ptr<Reading> reading_;
};

}  // namespace spillway
