#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "durability/workload.h"

namespace spillway {

constexpr const char* kVaultPath = "/simulated/vault";

// Runs a server at kDataPath, gives it work and chores, and tells the file system what its users
// have been promised. What fails throws StorageError.
class Operator {
 public:
  Operator(SimulatedFileSystem& files, const Workload& workload, std::uint64_t seed);
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;
  ~Operator() { player_.detach(); }

  void start(std::string_view options);
  void stop();
  void kill();

  // Plays up to this many units from the start.
  void play_to(std::size_t end) { player_.play(end - std::min(end, player_.sent())); }
  // Each of these plays that far while its work is done in the background, and waits for that.
  void checkpoint(std::size_t end);
  void rewrite_base(std::size_t end);
  void save(std::size_t end);
  // These hold up the clients.
  void spill();
  void wait_for_sync();
  void await_compaction();
  // Keeps the newest two.
  void back_up();

  SimulatedServer& server() { return *server_; }
  Player& player() { return player_; }
  SimulatedClock& clock() { return clock_; }

 private:
  void note_progress();
  Reply order(std::string_view command);
  void await(std::string_view field);

  SimulatedFileSystem& files_;
  SimulatedClock clock_;
  std::optional<SimulatedServer> server_;
  Player player_;
  Promises promises_;
  bool syncs_replies_ = true;
};

// Waits for a field of INFO to have a value. Once a call has failed, it skips the pauses between
// retries.
void await_info(SimulatedServer& server, std::string_view field, std::string_view value,
                const SimulatedFileSystem& files, SimulatedClock& clock);

}  // namespace spillway
