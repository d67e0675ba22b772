#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/engine.h"
#include "support/reply.h"
#include "support/temp_directory.h"
#include "support/watched_file_system.h"

namespace spillway {

// The time of day stands still until the test moves it. Background work keeps the real pace.
class TestClock final : public Clock {
 public:
  static constexpr std::int64_t kStartUnixMs = 1'800'000'000'000;

  UnixMillis now() const override { return from_unix_ms(unix_ms_); }
  void advance(std::chrono::milliseconds time) { unix_ms_ += time.count(); }

  Instant instant() const override {
    const Instant stepped = stepped_;
    return stepped == Instant() ? Clock::instant() : stepped;
  }
  // From the first call on, background work is paced by these steps alone.
  void step(std::chrono::milliseconds time) { stepped_ = instant() + time; }

 private:
  std::atomic<std::int64_t> unix_ms_ = kStartUnixMs;
  std::atomic<Instant> stepped_ = Instant();
};

// A connection without a socket. It must be dropped before its engine stops.
class TestClient final : public Client {
 public:
  explicit TestClient(Engine& engine) : Client(engine.reply_room()), engine_(engine) {}

  // Runs as much as can run at once. The rest needs the engine's turns.
  void send_bytes(std::string_view bytes);
  void send(std::string_view line) { send_bytes(encode_request(words_of(line))); }

  void resume() override;
  void send_replies() override;
  void hang_up() override { hung_up = true; }

  // The replies that have left the engine, for the test to take.
  std::deque<Reply> received;
  bool hung_up = false;
  // While false, replies pile up as they do for a client that does not read.
  bool reading = true;
  // Called each time the engine has served it, before any other client's request runs.
  std::function<void()> on_served;

 private:
  Engine& engine_;
  Served state_ = Served::kNeedsInput;
  std::string unsent_;
  std::string unparsed_;
};

// An engine in this process, on a directory of its own. The test's thread is its executor.
class EngineHarness final : Host {
 public:
  // Options as on the server's command line. DEBUG is enabled.
  explicit EngineHarness(std::string_view options = "");

  // Starts with the settings that the engine last had, and then these. Throws as Engine does.
  void start(std::string_view options = "");
  void stop();
  // Drops all that is in memory, and writes nothing more.
  void crash();

  Engine& engine() { return *engine_; }
  TestClient& client() { return *client_; }
  std::shared_ptr<TestClient> connect();

  // Takes turns until `done`. Throws if that takes far too long.
  void run_until(const std::function<bool()>& done);
  Reply await_reply(TestClient& client);
  // A line in redis-cli's quoting, or its words, on the harness's own client.
  Reply run(std::string_view line) { return run_words(words_of(line)); }
  Reply run_words(const std::vector<std::string>& words);
  // A number from INFO, but not from its keyspace section, so that nothing is settled.
  std::int64_t metric(std::string_view name);

  // Each command in the incr files, as its words with blanks between them.
  std::vector<std::string> logged_commands() const;

  TempDirectory directory;
  WatchedFileSystem files;
  TestClock clock;
  // Called whenever a command that overruns its time lets others be served.
  std::function<void()> while_busy;

 private:
  void request_turn() override;
  bool poll() override;
  void reconfigure(const Settings& /*next*/) override {}
  std::unique_ptr<Dialer> dialer() override { throw NetworkError("the harness has no network"); }

  std::mutex mutex_;
  std::condition_variable woken_;
  bool turn_requested_ = false;
  Settings settings_;
  std::unique_ptr<Engine> engine_;
  std::shared_ptr<TestClient> client_;
};

}  // namespace spillway
