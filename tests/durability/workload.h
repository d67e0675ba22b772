#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "durability/random_units.h"
#include "durability/simulated_file_system.h"
#include "durability/state.h"

namespace spillway {

// Seeded units, and the record that recoveries are judged by: what each unit replies and leaves
// on a witness, which is a server that holds everything in memory and never crashes.
struct Workload {
  struct Entry {
    RandomUnit unit;
    // To its last command.
    Reply reply;
    // The oldest state that explains that reply.
    std::size_t shows = 0;
  };

  // The unit at `ballast_at`, if there is one, writes more than the smallest hot set holds.
  Workload(std::uint64_t seed, std::size_t units, std::size_t ballast_at = SIZE_MAX);

  std::vector<Entry> entries;
  // Before the first unit, and after each.
  std::vector<State> states;
};

// Sends a workload to a server, through several clients. A unit is sent once the one before has
// run, so their order is known, but without waiting for its reply. Throws if a reply is wrong.
class Player {
 public:
  Player(const Workload& workload, SimulatedClock& clock, std::uint64_t seed)
      : workload_(workload), clock_(clock), random_(seed) {}

  // Called whenever `sent` or `shown` is about to matter.
  std::function<void()> on_progress = [] {};
  // For a disk that may fail: it waits for each reply, and throws StorageError for an IOERR.
  bool cautious = false;

  // It must be detached before the server goes.
  void attach(SimulatedServer& server);
  void detach() { actors_.clear(); }
  // As many as are left, if those are fewer.
  void play(std::size_t units);
  void await_replies();
  // Plays up to a unit that changes something, and has its client send this WAITAOF.
  // False if there was none.
  bool play_and_wait(std::string_view command);

  bool done() const { return sent_ == workload_.entries.size(); }
  // Indexes of states: the newest that the server may have, and the newest that it has shown.
  std::size_t sent() const { return sent_; }
  std::size_t shown() const { return shown_; }

 private:
  struct Actor {
    std::shared_ptr<TestClient> client;
    std::deque<const Workload::Entry*> unanswered;
  };

  Actor& send_next();
  void take_replies();

  const Workload& workload_;
  SimulatedClock& clock_;
  FastRandom random_;
  SimulatedServer* server_ = nullptr;
  std::vector<Actor> actors_;
  std::size_t sent_ = 0;
  std::size_t shown_ = 0;
};

}  // namespace spillway
