#pragma once

#include <absl/base/internal/cycleclock.h>

#include <chrono>
#include <cstdint>
#include <string_view>

#include "commands/command_context.h"

namespace spillway {

// A reading of the processor's counter. Every command pays for one, and it takes a third of the
// time of the system's clock.
using Ticks = std::int64_t;
inline Ticks ticks_now() { return absl::base_internal::CycleClock::Now(); }

// What commands have run and how long they took: statistics, SLOWLOG, LATENCY and MONITOR.
class Activity {
 public:
  explicit Activity(const Services& /*services*/) {}

  void reconfigure() {}
  void reset_statistics() {}
  void forget(Session& /*session*/) {}

  // For each command that has ended, nested ones too. A blocked one ends when it is answered.
  void note_call(const Session& /*session*/, const CommandSpec& /*spec*/, const Arguments& /*args*/,
                 Origin /*origin*/, Ticks /*duration*/, bool /*failed*/) {}
  // For one that was not let run.
  void note_rejection(const CommandSpec& /*spec*/) {}
  // For each error reply.
  void note_error(std::string_view /*error*/) {}
  // For LATENCY: something other than a command has held up the executor.
  void note_delay(std::string_view /*event*/, std::chrono::nanoseconds /*duration*/) {}

  bool monitored() const { return false; }
  // Shows a command to the monitors, without its secrets.
  void show(const Session& /*session*/, const CommandSpec& /*spec*/, const Arguments& /*args*/,
            Origin /*origin*/) {}
};

}  // namespace spillway
