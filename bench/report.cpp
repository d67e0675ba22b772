#include "bench/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

namespace spillway::bench {
namespace {

using Microseconds = std::chrono::duration<double, std::micro>;

struct Percentile {
  const char* name;
  double percent;
};

constexpr Percentile kPercentiles[] = {{"p50", 50},     {"p90", 90},       {"p99", 99},
                                       {"p99.9", 99.9}, {"p99.99", 99.99}, {"max", 100}};

double per_second(std::uint64_t count, Seconds elapsed) {
  return static_cast<double>(count) / elapsed.count();
}

double cpu_us_per_request(const Result& result) {
  return Microseconds(result.cpu).count() /
         static_cast<double>(std::max<std::uint64_t>(result.latencies.count(), 1));
}

double latency_us(const Result& result, const Percentile& percentile) {
  return Microseconds(result.latencies.percentile(percentile.percent)).count();
}

}  // namespace

std::string format_table(const Options& options, const Result& result) {
  std::string table;
  const auto add_row = [&](const std::string& name, double figure, int decimals) {
    table += fmt::format("{:26}{:14.{}f}\n", name, figure, decimals);
  };
  add_row("requests", static_cast<double>(result.latencies.count()), 0);
  add_row("misses", static_cast<double>(result.misses), 0);
  add_row("seconds", result.elapsed.count(), 2);
  add_row("requests a second", per_second(result.latencies.count(), result.elapsed), 0);
  if (options.subscribers > 0) {
    add_row("messages a second", per_second(result.messages, result.elapsed), 0);
  }
  for (const Percentile& percentile : kPercentiles) {
    add_row(fmt::format("latency {} (us)", percentile.name), latency_us(result, percentile), 1);
  }
  add_row("client CPU a request (us)", cpu_us_per_request(result), 3);
  return table + fmt::format("{:26}{:14}\n", "seed", options.seed);
}

std::string format_json(const Options& options, const Result& result) {
  nlohmann::ordered_json report = {
      {"requests", result.latencies.count()},
      {"misses", result.misses},
      {"messages", result.messages},
      {"seconds", result.elapsed.count()},
      {"requests_per_second", per_second(result.latencies.count(), result.elapsed)},
      {"client_cpu_us_per_request", cpu_us_per_request(result)},
      {"seed", options.seed},
  };
  for (const Percentile& percentile : kPercentiles) {
    report["latency_us"][percentile.name] = latency_us(result, percentile);
  }
  return report.dump(2) + '\n';
}

std::string format_progress(const Options& options, Seconds elapsed, std::uint64_t replies) {
  const double by_time = options.duration ? elapsed / *options.duration : 0;
  const double by_count =
      options.requests ? static_cast<double>(replies) / static_cast<double>(*options.requests) : 0;
  return fmt::format("{:3.0f}%  {:.1f} s  {} requests  {:.0f} a second",
                     100 * std::min(std::max(by_time, by_count), 1.0), elapsed.count(), replies,
                     per_second(replies, elapsed));
}

}  // namespace spillway::bench
