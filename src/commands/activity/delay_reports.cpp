#include "commands/activity/delay_reports.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace spillway {
namespace {

std::string_view advice_for(std::string_view event) {
  constexpr std::pair<std::string_view, std::string_view> kAdvice[] = {
      {"command",
       "SLOWLOG GET names the commands. Prefer SCAN and its kin to reading a whole value or "
       "database at once. Transactions and scripts wait for the disk when they meet cold data."},
      {"fast-command",
       "These commands do little work, so the server was probably kept from a processor, or read "
       "the disk in place: see blocking_reads and pages_read_in_place in INFO storage."},
      {"expire-cycle", "Many keys or fields expire at the same time. Spread their expiry times."},
      {"eviction-cycle", "Making room in memory took long. A higher maxmemory would spill less."},
      {"checkpoint", "Starting or landing a checkpoint took long. Check the disk's load."}};
  for (const auto& [name, advice] : kAdvice) {
    if (name == event) return advice;
  }
  return "Check the load on the processors and the disk.";
}

}  // namespace

std::string graph_delays(std::string_view event, const DelayLog::History& history, UnixMillis now) {
  constexpr std::int64_t kBarWidth = 50;
  const auto [low, high] = std::ranges::minmax(history.samples, {}, &DelayLog::Sample::delay);
  std::string text = fmt::format("{} - high {} ms, low {} ms (all time high {} ms)\n", event,
                                 high.delay.count(), low.delay.count(), history.longest.count());
  for (const auto& [time, delay] : history.samples) {
    const std::int64_t width = 1 + delay.count() * kBarWidth / (high.delay.count() + 1);
    text += fmt::format("{:>8} s ago {:>7} ms {:#<{}}\n", (now - time) / std::chrono::seconds(1),
                        delay.count(), "", width);
  }
  return text;
}

std::string diagnose_delays(const DelayLog::Events& events, bool monitoring) {
  if (events.empty()) {
    return monitoring ? "Nothing has held up the server for as long as latency-monitor-threshold.\n"
                      : "Latency monitoring is off. Turn it on with CONFIG SET "
                        "latency-monitor-threshold <milliseconds>.\n";
  }
  std::string text = "These events have held up the server.\n";
  for (const auto& [event, history] : events) {
    std::chrono::milliseconds sum{};
    for (const DelayLog::Sample& sample : history.samples) sum += sample.delay;
    text += fmt::format(
        "\n{}: in {} of the recorded seconds, {} ms on average and {} ms at worst.\n{}\n", event,
        history.samples.size(), (sum / history.samples.size()).count(), history.longest.count(),
        advice_for(event));
  }
  return text;
}

}  // namespace spillway
