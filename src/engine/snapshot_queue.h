#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "storage/store/cursors.h"

namespace spillway {

// Where the log position of a snapshot may be.
enum class LogCut : std::uint8_t { kAnywhere, kAtNewFile };

// Those who want the whole data as of one moment. A request makes a checkpoint due, even if nothing
// has changed. For the executor alone.
class SnapshotQueue {
 public:
  // It runs on the executor, perhaps in the middle of a command, so it must neither throw nor touch
  // the keyspace. Another thread may keep a copy of the snapshot for as long as the store lives.
  using Taker = std::function<void(const Snapshot& snapshot, const StoreState& state)>;

  struct Batch {
    std::vector<Taker> takers;
    bool starts_file = false;
  };

  // Calls `taker` once a checkpoint that is sealed after now has landed, with the store as that
  // left it. While checkpoints fail it waits, and if the engine stops first it is never called.
  void request(Taker taker, LogCut cut = LogCut::kAnywhere) {
    waiting_.takers.push_back(std::move(taker));
    waiting_.starts_file |= cut == LogCut::kAtNewFile;
  }

  // Why the last checkpoint failed, until one succeeds.
  std::optional<std::string> failure;

  // For the checkpointer.
  bool empty() const { return waiting_.takers.empty(); }
  Batch take() { return std::exchange(waiting_, {}); }

 private:
  Batch waiting_;
};

}  // namespace spillway
