#pragma once

#include <absl/base/internal/cycleclock.h>
#include <absl/cleanup/cleanup.h>
#include <absl/container/node_hash_map.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string_view>

#include "commands/activity/delay_log.h"
#include "commands/activity/error_counts.h"
#include "commands/activity/monitors.h"
#include "commands/activity/slow_log.h"
#include "commands/command_context.h"
#include "spillway/histogram.h"

namespace spillway {

// A reading of the processor's counter. Every command pays for one, and it takes a third of the
// time of the system's clock.
using Ticks = std::int64_t;
inline Ticks ticks_now() { return absl::base_internal::CycleClock::Now(); }

// The calls that took at least `slowlog-log-slower-than`.
struct SlowCalls {
  void add(std::chrono::nanoseconds duration) {
    ++count;
    time += duration;
    longest = std::max(longest, duration);
  }

  std::uint64_t count = 0;
  std::chrono::nanoseconds time{};
  std::chrono::nanoseconds longest{};
};

struct CommandStatistics {
  std::uint64_t calls = 0;
  std::uint64_t failures = 0;
  std::chrono::nanoseconds time{};
  // Of the calls made under `latency-tracking`.
  Histogram latencies;
  std::uint64_t rejections = 0;
  SlowCalls slow;
};

// What commands have run and how long they took: statistics, SLOWLOG, LATENCY and MONITOR.
class Activity {
 public:
  explicit Activity(const Services& services);

  void reconfigure();
  void reset_statistics();
  void forget(Session& session) { monitors_.remove(session); }

  // For each command that has ended, nested ones too. A blocked one ends when it is answered.
  void note_call(const Session& session, const CommandSpec& spec, const Arguments& args,
                 Origin origin, Ticks duration, bool failed) {
    if (&spec != last_spec_) turn_to(spec);
    CommandStatistics& statistics = *last_statistics_;
    const std::chrono::nanoseconds time = to_time(duration);
    ++statistics.calls;
    statistics.failures += failed ? 1 : 0;
    statistics.time += time;
    if (tracks_latency_) statistics.latencies.record(time);
    if (time >= notable_time_) [[unlikely]] {
      note_long_call(session, spec, args, origin, time);
    }
  }
  // In place of that, for a call that cannot have been slow. It counts it without a time, and
  // returns true, if it is one of a few that follow a timed call of the same command.
  bool note_quick_call(const CommandSpec& spec) {
    constexpr std::uint64_t kUntimedMax = 15;
    if (&spec != last_spec_ || untimed_ >= kUntimedMax || notable_time_ < kQuickTimeMax)
      return false;
    ++last_statistics_->calls;
    ++untimed_;
    return true;
  }
  bool has_untimed_calls() const { return untimed_ > 0; }
  // Gives those calls their part of a time that they have shared with `others`, and returns the
  // rest.
  Ticks share_time(Ticks duration, std::uint64_t others);
  // For one that was not let run.
  void note_rejection(const CommandSpec& spec) { ++commands_[&spec].rejections; }
  // For each error reply.
  void note_error(std::string_view error) { errors_.add(error); }
  // For LATENCY: something other than a command has held up the executor.
  void note_delay(std::string_view event, std::chrono::nanoseconds duration);
  // The same for the time that `work` takes, whose result is returned.
  template <typename Work>
  auto timed(std::string_view event, Work work) {
    if (delay_time_ == kNever) return work();
    const absl::Cleanup note = [&, began = ticks_now()] {
      note_delay(event, to_time(ticks_now() - began));
    };
    return work();
  }

  bool monitored() const { return !monitors_.empty(); }
  // Shows a command to the monitors, without its secrets.
  void show(const Session& session, const CommandSpec& spec, const Arguments& args, Origin origin) {
    monitors_.show(session, spec, args, origin == Origin::kScript);
  }

  // Null if it has not been asked for since the statistics were reset.
  const CommandStatistics* statistics_of(const CommandSpec& spec) const;
  std::uint64_t total_calls() const;
  const SlowCalls& slow_calls() const { return slow_calls_; }
  const ErrorCounts& errors() const { return errors_; }
  SlowLog& slow_log() { return slow_log_; }
  DelayLog& delays() { return delays_; }
  Monitors& monitors() { return monitors_; }

 private:
  static constexpr std::chrono::nanoseconds kNever = std::chrono::nanoseconds::max();

  static constexpr std::chrono::nanoseconds kQuickTimeMax = std::chrono::microseconds(2);

  // The counter may step back when the thread moves to another processor.
  std::chrono::nanoseconds to_time(Ticks ticks) const {
    return std::chrono::nanoseconds(
        static_cast<std::int64_t>(static_cast<double>(std::max<Ticks>(ticks, 0)) * tick_ns_));
  }
  void turn_to(const CommandSpec& spec);
  void note_long_call(const Session& session, const CommandSpec& spec, const Arguments& args,
                      Origin origin, std::chrono::nanoseconds time);

  const CommandSpec* last_spec_ = nullptr;
  CommandStatistics* last_statistics_ = nullptr;
  std::uint64_t untimed_ = 0;
  const double tick_ns_ = 1e9 / absl::base_internal::CycleClock::Frequency();
  bool tracks_latency_ = false;
  // The lesser of the next two, which are the thresholds of SLOWLOG and of LATENCY.
  std::chrono::nanoseconds notable_time_ = kNever;
  std::chrono::nanoseconds slow_time_ = kNever;
  std::chrono::nanoseconds delay_time_ = kNever;

  const Settings& settings_;
  const Clock& clock_;
  absl::node_hash_map<const CommandSpec*, CommandStatistics> commands_;
  SlowCalls slow_calls_;
  ErrorCounts errors_;
  SlowLog slow_log_{settings_};
  DelayLog delays_;
  Monitors monitors_;
};

}  // namespace spillway
