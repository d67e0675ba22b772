#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <map>
#include <random>
#include <string>

#include "bench/command_mix.h"
#include "bench/digits.h"
#include "bench/report.h"
#include "bench/run.h"
#include "spillway/byte_buffer.h"

namespace spillway::bench {
namespace {

constexpr Seconds kDefaultDuration(10);
constexpr double kSecondsMax = 1e7;
constexpr std::uint64_t kRequestsMax = 1'000'000'000'000'000;

CLI::Range from_one_to(std::uint64_t most) { return {std::uint64_t{1}, most}; }

void add_connection_options(CLI::App& app, Options& options) {
  app.add_option("--host", options.host, "The server's name or address");
  app.add_option("-p,--port", options.port, "The server's port");
  app.add_option("-c,--connections", options.connections, "Connections, over all threads")
      ->check(from_one_to(100'000));
  app.add_option("--threads", options.threads, "Client threads")->check(from_one_to(1024));
  app.add_option("-P,--pipeline", options.pipeline, "Requests that a connection sends at once")
      ->check(from_one_to(100'000));
  app.add_option("--subscribers", options.subscribers,
                 "Further connections, which each await a message for every request")
      ->check(CLI::Range(0, 100'000));
  app.add_option("--channel", options.channel, "What they subscribe to");
}

void add_timing_options(CLI::App& app, Options& options) {
  app.add_option_function<double>(
         "-s,--seconds", [&](double seconds) { options.duration = Seconds(seconds); },
         "Stop after this long. With no limit given: 10, or one sequential pass over the keys")
      ->check(CLI::Range(0.001, kSecondsMax));
  app.add_option("-n,--requests", options.requests, "Stop after this many requests")
      ->check(from_one_to(kRequestsMax));
  app.add_option("--rate", options.requests_per_second,
                 "Send this many requests a second, and measure latency from when each was due")
      ->check(CLI::Range(0.1, 1e9));
  app.add_option_function<double>(
         "--timeout", [&](double seconds) { options.timeout = Seconds(seconds); },
         "Fail when the server is silent for this many seconds")
      ->check(CLI::Range(0.001, kSecondsMax))
      ->default_str(fmt::to_string(options.timeout.count()));
}

void add_workload_options(CLI::App& app, Options& options) {
  static const std::map<std::string, Distribution> kDistributions = {
      {"uniform", Distribution::kUniform},
      {"zipfian", Distribution::kZipfian},
      {"sequential", Distribution::kSequential}};

  app.add_option("--command", options.commands,
                 "[WEIGHT:]TEMPLATE [-> SHAPE], or [WEIGHT:]NAME. Repeat it for a mix");
  app.add_flag("--in-order", options.in_order, "Send the commands in turn, not at random");
  app.add_option("-k,--keys", options.keys.keys, "How many keys there are")
      ->check(from_one_to(kDigitsBound));
  app.add_option("--fields", options.keys.fields, "How many fields or members a key has")
      ->check(from_one_to(kDigitsBound));
  app.add_option_function<std::string>(
         "--distribution",
         [&](const std::string& name) { options.keys.distribution = kDistributions.at(name); },
         "How keys are chosen")
      ->transform(CLI::IsMember(kDistributions, CLI::ignore_case))
      ->default_str("uniform");
  app.add_option("--zipfian-ranks", options.keys.zipfian_ranks,
                 "How many ranks are hashed onto the keys. Fewer give more skew")
      ->check(from_one_to(kDigitsBound));
  app.add_option("-d,--value-size", options.value_bytes, "Bytes in a {value}")
      ->check(from_one_to(512 * kMiB));
  app.add_option("--seed", options.seed, "Repeats an earlier run's choices")->default_str("random");
}

void limit_by_default(Options& options) {
  if (options.duration || options.requests) return;
  if (options.keys.distribution == Distribution::kSequential) {
    options.requests = options.keys.keys;
  } else {
    options.duration = kDefaultDuration;
  }
}

// Shows progress on a terminal, and wipes it when the run ends in any way.
Result run_with_progress(const Options& options) {
  if (isatty(STDERR_FILENO) == 0) return run(options);
  struct Line {
    static void show(const std::string& text) { std::fputs(("\r\x1b[K" + text).c_str(), stderr); }
    ~Line() { show(""); }
  } const line;
  return run(options, [&](Seconds elapsed, std::uint64_t replies) {
    Line::show(format_progress(options, elapsed, replies));
  });
}

int run_program(int argc, char** argv) {
  // With a fixed seed, a second run would find the keys of the first in the server's cache.
  Options options{.seed = std::random_device()()};
  bool json = false;
  CLI::App app("Measures the throughput and latency of a RESP server, and checks its replies.");
  app.option_defaults()->always_capture_default();
  add_connection_options(app, options);
  add_timing_options(app, options);
  add_workload_options(app, options);
  app.add_flag("--json", json, "Print the result as JSON");
  app.footer(
      "Placeholders: {key} {id} {field} {index} {number} {value}, and {{ for a brace.\n"
      "Shapes: any ok integer string value array.\nNames:\n" +
      describe_short_names());
  CLI11_PARSE(app, argc, argv);
  limit_by_default(options);

  const Result result = run_with_progress(options);
  fmt::print("{}", json ? format_json(options, result) : format_table(options, result));
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace spillway::bench

int main(int argc, char** argv) {
  try {
    return spillway::bench::run_program(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "spillway-bench: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
