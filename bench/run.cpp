#include "bench/run.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <deque>
#include <future>
#include <stdexcept>
#include <vector>

#include "bench/driver.h"

namespace spillway::bench {
namespace {

constexpr std::chrono::milliseconds kProgressInterval(500);

Seconds process_cpu() { return Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC); }

}  // namespace

Result run(const Options& options, const ProgressListener& on_progress) {
  if (options.threads > options.connections) {
    throw std::invalid_argument("there must be at least as many connections as threads");
  }
  if (options.threads > 1 && options.subscribers > 0) {
    throw std::invalid_argument("subscribers need a run with one thread");
  }
  const Values values(options.value_bytes);
  const CommandMix mix(options.commands, values, options.keys.fields);
  RunStatus status;
  std::deque<Driver> drivers;
  for (std::uint32_t index = 0; index < options.threads; ++index) {
    drivers.emplace_back(options, Lane{index, options.threads}, mix, values, status);
  }

  const Seconds cpu_before = process_cpu();
  const Instant start = std::chrono::steady_clock::now();
  std::vector<std::future<Result>> parts;
  parts.reserve(drivers.size());
  for (Driver& driver : drivers) {
    parts.push_back(std::async(std::launch::async, [&driver, &status, start] {
      try {
        return driver.run(start);
      } catch (...) {
        status.failed = true;
        throw;
      }
    }));
  }

  Result total;
  for (std::future<Result>& future : parts) {
    while (future.wait_for(kProgressInterval) == std::future_status::timeout) {
      if (on_progress) on_progress(std::chrono::steady_clock::now() - start, status.replies);
    }
    const Result part = future.get();
    total.latencies.merge(part.latencies);
    total.misses += part.misses;
    total.messages += part.messages;
    total.elapsed = std::max(total.elapsed, part.elapsed);
  }
  total.cpu = process_cpu() - cpu_before;
  return total;
}

}  // namespace spillway::bench
