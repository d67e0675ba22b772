#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "engine/mailbox.h"
#include "engine/page_warmer.h"
#include "keyspace/databases.h"
#include "spillway/worker_pool.h"

namespace spillway {

// Fills free memory from the store after a restart, reading it in order. Once a keyspace is wholly
// in memory, its misses and new keys need no read. If memory fills first, it reads on to tell the
// filter of cold names about the rest, to the same end. For the executor alone.
class Warmer {
 public:
  Warmer(Databases& databases, const Store& store, WorkerPool& readers, Mailbox& mailbox);
  ~Warmer();

  void start();
  // After a load has replaced the data. It begins once the memory of the old is free.
  void restart() { restart_wanted_ = true; }
  // Call it in each turn that has no memory left to free.
  void advance();
  // Blocks for as long as it is filling memory.
  void run();
  bool active() const { return restart_wanted_ || !remaining_.empty() || pages_.active(); }
  void stop_filling() {
    filling_ = false;
    pages_.stop();
  }

 private:
  struct Reading;

  void add_keyspaces();
  bool worth_noting_names() const;
  bool prepare_batch();
  void install_batch();

  Databases& databases_;
  const Store& store_;
  WorkerPool& readers_;
  Mailbox& mailbox_;
  // Pages come after all keys.
  PageWarmer pages_{databases_, readers_, mailbox_};
  // Until memory is nearly full.
  bool filling_ = true;
  bool restart_wanted_ = false;
  // The last is being read.
  std::vector<KeyspaceId> remaining_;
  // A reader has it to itself while a batch is under way.
  std::unique_ptr<Reading> reading_;
};

}  // namespace spillway
