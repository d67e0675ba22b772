// Fails one call to the disk in each run of a story: the first, then a later one, and so on until a
// run has too few. $SPILLWAY_STRIDE=1 leaves out none. See docs/durability.md.

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>

#include "durability/judge.h"
#include "spillway/error.h"

namespace spillway {
namespace {

constexpr std::size_t kFailuresMax = 5;

// The exit status of a run in which no promise was broken.
enum Outcome : std::uint8_t { kCarriedOn = 10, kRefused, kHalted, kMetNoFault };

// Runs a story in a process of its own, which the product may halt.
class Trial final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  // Counts only the calls whose names start with `prefix`.
  Trial(Story story, std::uint64_t seed, std::string_view prefix, std::uint64_t failing_call)
      : story_(std::move(story)), files_(story_.before), random_(seed + failing_call) {
    files_.fails = [this, prefix, failing_call](std::string_view operation) {
      return operation.starts_with(prefix) && calls_++ == failing_call;
    };
  }

  [[noreturn]] void run() {
    // Debian builds RocksDB with assertions, and some fail after a failed call. That is a halt too.
    static Trial* const running = this;
    std::signal(SIGABRT, [](int /*signal*/) { running->judge_abort(); });
    try {
      story_.run(files_);
    } catch (const StorageError& error) {
      judge(kRefused, error.what());
    }
    judge(files_.has_failed() ? kCarriedOn : kMetNoFault, "");
  }

 private:
  // A halt logs its reason and then exits, so this is its last moment.
  void sink_it_(const spdlog::details::log_msg& message) override {
    if (judge_.load() != std::this_thread::get_id()) {
      judge(kHalted, {message.payload.data(), message.payload.size()});
    }
  }
  void flush_() override {}

  [[noreturn]] void judge_abort() {
    if (judge_.load() == std::this_thread::get_id()) lose("a recovery has aborted");
    judge(kHalted, "an abort");
  }

  [[noreturn]] void judge(Outcome outcome, std::string_view reason) {
    const std::lock_guard only_judge(mutex_);
    judge_ = std::this_thread::get_id();
    const Journal journal = files_.journal();
    const auto fault = std::ranges::find(journal, "fail", &Step::operation);
    if (outcome == kMetNoFault) std::_Exit(outcome);
    if (fault == journal.end()) lose(fmt::format("it stopped for no fault: {}", reason));
    try {
      const std::size_t last = journal.size() - 1;
      const auto first = static_cast<std::size_t>(fault - journal.begin()) + 1;
      cut(story_, journal, first + random_.below(1 + random_.below(last - first + 1)));
      // A restart without a reboot must not take what the failed call left in the cache as durable.
      const Story restart = recover(story_, disk_before(last, journal, story_.before),
                                    journal[last].promises, Crash::kKill, seed());
      cut(restart, restart.journal, restart.journal.size() - 1);
    } catch (const BrokenPromise& broken) {
      lose(fmt::format("after a failure of {} on {} in {} ({}): {}", fault->file, fault->thread,
                       fault->stage, reason, broken.report()));
    }
    std::_Exit(outcome);
  }

  void cut(const Story& story, const Journal& journal, std::size_t step) {
    recover(story, disk_before(step, journal, story.before), journal[step].promises,
            Crash::kPowerCut, seed());
  }
  std::uint64_t seed() { return random_.below(UINT64_MAX); }

  [[noreturn]] static void lose(const std::string& text) {
    fmt::print(stderr, "{}\n", text);
    std::_Exit(EXIT_FAILURE);
  }

  const Story story_;
  SimulatedFileSystem files_;
  FastRandom random_;
  std::atomic<std::uint64_t> calls_ = 0;
  std::mutex mutex_;
  std::atomic<std::thread::id> judge_;
};

[[noreturn]] void run_trial(const Plot& plot, std::uint64_t seed, std::string_view prefix,
                            std::uint64_t call) {
  spdlog::set_level(spdlog::level::critical);
  const auto trial = std::make_shared<Trial>(plot.write(seed, kUnitsMin), seed, prefix, call);
  spdlog::default_logger()->sinks() = {trial};
  trial->run();
}

class FailingCallDeathTest : public testing::TestWithParam<Plot> {
 protected:
  static void fail_in_turn(std::string_view prefix, std::uint64_t usual_stride) {
    // A fork would lack RocksDB's threads. A new process must learn the seed that was drawn.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const std::uint64_t seed = environment_number("SPILLWAY_SEED", 1);
    setenv("SPILLWAY_SEED", std::to_string(seed).c_str(), 1);
    const std::uint64_t stride = environment_number("SPILLWAY_STRIDE", usual_stride);

    std::map<int, std::size_t> outcomes;
    const auto keeps_promises = [&](int status) {
      const int outcome = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
      const bool kept = outcome >= kCarriedOn && outcome <= kMetNoFault;
      ++outcomes[kept ? outcome : EXIT_FAILURE];
      return kept;
    };
    for (std::uint64_t call = FastRandom(seed).below(stride);
         outcomes[kMetNoFault] == 0 && outcomes[EXIT_FAILURE] < kFailuresMax; call += stride) {
      EXPECT_EXIT(run_trial(GetParam(), seed, prefix, call), keeps_promises, "")
          << "SPILLWAY_SEED=" << seed << ", call " << call;
    }
    fmt::print("{} carried on, {} gave an error, {} halted\n", outcomes[kCarriedOn],
               outcomes[kRefused], outcomes[kHalted]);
    EXPECT_GT(outcomes[kCarriedOn] + outcomes[kRefused] + outcomes[kHalted], 0);
  }
};

TEST_P(FailingCallDeathTest, FailedCallCostsNothingThatWasPromised) { fail_in_turn("", 997); }

TEST_P(FailingCallDeathTest, FailedSyncIsNeverTakenForSuccess) { fail_in_turn("sync", 101); }

INSTANTIATE_TEST_SUITE_P(Stories, FailingCallDeathTest, testing::ValuesIn(kPlots),
                         [](const auto& plot) { return std::string(plot.param.name); });

}  // namespace
}  // namespace spillway
