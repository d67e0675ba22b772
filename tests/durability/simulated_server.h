#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "durability/disk.h"
#include "support/engine_harness.h"

namespace spillway {

constexpr const char* kDataPath = "/simulated/data";

// With an empty folder at kDataPath.
Disk blank_disk();
// For kDataPath, and then as the options of a command line say.
Settings simulated_settings(std::string_view options);

// The time of day is what it is set to. Background work keeps the real pace, but for skips.
class SimulatedClock final : public Clock {
 public:
  UnixMillis now() const override { return from_unix_ms(unix_ms); }
  Instant instant() const override { return Clock::instant() + skipped_.load(); }
  void skip(std::chrono::seconds time) { skipped_ = skipped_.load() + time; }

  std::atomic<std::int64_t> unix_ms = TestClock::kStartUnixMs;

 private:
  std::atomic<std::chrono::seconds> skipped_{};
};

// An engine on any file system, whose executor is the caller. Dropping it is a kill.
class SimulatedServer final : Host {
 public:
  // Whatever address it dials, it reaches `primary`, through memory. That must outlive it, and
  // from now on the two take their turns together.
  SimulatedServer(FileSystem& files, const Clock& clock, std::string_view options,
                  SimulatedServer* primary = nullptr);
  SimulatedServer(const SimulatedServer&) = delete;
  SimulatedServer& operator=(const SimulatedServer&) = delete;
  ~SimulatedServer();

  void close() { engine_.close(); }
  std::shared_ptr<TestClient> connect();
  // True if another should follow at once.
  bool take_turn();
  // Takes turns until `done`. Throws if that takes far too long.
  void run_until(const std::function<bool()>& done);
  // On a client of its own.
  Reply run_words(const std::vector<std::string>& words);
  Reply run(std::string_view line) { return run_words(words_of(line)); }

 private:
  class Wire;
  class WireDialer;

  void request_turn() override;
  bool poll() override { return true; }
  void reconfigure(const Settings& /*next*/) override {}
  std::unique_ptr<Dialer> dialer() override;
  void unplug();

  std::mutex mutex_;
  std::condition_variable woken_;
  bool turn_requested_ = false;

  SimulatedServer* const primary_;
  SimulatedServer* replica_ = nullptr;
  // Our link to the primary, and the client that we are there.
  std::shared_ptr<Wire> wire_;
  std::shared_ptr<TestClient> at_primary_;

  Engine engine_;
  std::shared_ptr<TestClient> client_ = connect();
};

}  // namespace spillway
