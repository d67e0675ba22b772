#pragma once

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/steady_timer.hpp>
#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <queue>
#include <vector>

#include "bench/command_mix.h"
#include "bench/key_chooser.h"
#include "bench/options.h"
#include "bench/random.h"
#include "bench/result.h"
#include "bench/schedule.h"
#include "bench/subscriber.h"
#include "bench/values.h"
#include "spillway/clock.h"

namespace spillway::bench {

// What the threads of a run tell each other, a few times a second.
struct RunStatus {
  std::atomic<std::uint64_t> replies = 0;
  std::atomic<bool> failed = false;
};

// Keeps one thread's share of the connections busy. All that it is given must outlive it.
class Driver {
 public:
  // Connects, and subscribes.
  Driver(const Options& options, Lane lane, const CommandMix& mix, const Values& values,
         RunStatus& status);
  ~Driver();

  // Returns when the schedule is over and all is answered, or when another thread has failed.
  Result run(Instant start);

 private:
  class Client;

  void send_due_batches(Instant now);
  void count_pushes(std::uint64_t pushes);
  bool subscribers_keep_up() const;
  bool nothing_is_owed() const;
  void wake_at(Instant due);
  void watch();

  const Options& options_;
  Lane lane_;
  const CommandMix& mix_;
  RunStatus& status_;
  Random random_;
  KeyChooser keys_;
  std::optional<Schedule> schedule_;

  asio::io_context context_{ASIO_CONCURRENCY_HINT_UNSAFE};
  asio::steady_timer send_timer_{context_};
  asio::steady_timer watch_timer_{context_};
  bool send_timer_set_ = false;
  std::vector<std::unique_ptr<Client>> clients_;
  // Taken in turn, so that a slow rate still uses every connection.
  std::queue<Client*> idle_;
  std::deque<Subscriber> subscribers_;
  // Both count each subscriber's confirmation too.
  std::uint64_t pushes_due_ = 0;
  std::uint64_t pushes_received_ = 0;

  Result result_;
  std::uint64_t replies_reported_ = 0;
  Instant silent_since_;
};

}  // namespace spillway::bench
