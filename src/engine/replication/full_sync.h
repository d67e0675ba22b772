#pragma once

#include <cstdint>
#include <memory>

#include "engine/checkpointer.h"
#include "engine/replication/handshake.h"
#include "engine/replication/history.h"
#include "engine/warmer.h"
#include "loader/load_rdb.h"

namespace spillway {

// Loads a primary's data into the staged databases, a slice at a time, and then puts it in place of
// ours at once. Until then ours is served, and is what a crash leaves. For the executor alone.
class FullSync {
 public:
  struct Parts {
    Databases& databases;
    History& history;
    Checkpointer& checkpointer;
    SnapshotQueue& snapshots;
    BaseRewriter& rewriter;
    AofDirectory& aof;
    Warmer& warmer;
    const Settings& settings;
  };

  // Throws StorageError, as all its calls do.
  FullSync(const Parts& parts, Agreement agreement);
  ~FullSync() { parts_.databases.drop_staged(); }

  // While it is, each `advance` has work to do. After that, other threads have.
  bool reading() const { return reading_; }
  // True once all is staged, and little is left for `publish` to checkpoint.
  bool advance();
  // Returns the number of keys.
  std::uint64_t publish();

 private:
  void start_log_afresh() const;

  const Parts parts_;
  Agreement agreement_;
  RdbReader reader_;
  loader::RdbLoader loader_;
  bool reading_ = true;
  // Its failure would cost only room.
  std::future<void> file_freed_;
  const std::shared_ptr<bool> settled_ = std::make_shared<bool>(false);
};

}  // namespace spillway
