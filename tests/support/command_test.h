#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "commands/command_table.h"
#include "support/engine_harness.h"

namespace spillway {

// What happens after each command of a test, none of which may change a reply.
enum class Mode : std::uint8_t {
  kHot,
  kSpilled,
  // After each command that may write: a crash and a clean stop in turn.
  kRestarted,
};

// A conversation with an engine in this process. Keys expire only when a command meets them.
//
//   class StringTest : public CommandTest {};
//   SPILLWAY_TEST_IN_EVERY_MODE(StringTest);
//   TEST_P(StringTest, Name) { EXPECT_EQ(run("SET a 1"), Reply::ok()); }
class CommandTest : public testing::TestWithParam<Mode> {
 protected:
  static constexpr std::int64_t kStartUnixMs = TestClock::kStartUnixMs;

  CommandTest() { harness.run("DEBUG SET-ACTIVE-EXPIRE 0"); }

  // A line in redis-cli's quoting, or its words.
  Reply run(std::string_view line) { return run_words(words_of(line)); }
  Reply run_words(const std::vector<std::string>& words) {
    Reply reply = harness.run_words(words);
    if (equals_ignoring_case(words.front(), "hello") && !reply.is_error())
      resp3_ = reply.marker == '%';
    const Session& session = harness.client().session;
    if (session.closing || session.transaction) return reply;
    if (GetParam() == Mode::kSpilled) spill();
    if (GetParam() == Mode::kRestarted && session.watched.empty() && may_write(words)) restart();
    return reply;
  }

  void advance(std::chrono::milliseconds time) { harness.clock.advance(time); }

  // The commands logged since the last call, without the SELECT that starts each commit.
  std::vector<std::string> take_log() {
    std::vector<std::string> log = harness.logged_commands();
    std::erase_if(log, [](const std::string& command) { return command.starts_with("select "); });
    const auto taken = static_cast<std::ptrdiff_t>(std::exchange(log_taken_, log.size()));
    return {log.begin() + taken, log.end()};
  }

  EngineHarness harness;

 private:
  static bool may_write(const std::vector<std::string>& words) {
    const std::vector<std::string_view> views(words.begin(), words.end());
    const CommandSpec* spec = find_command(Arguments(views));
    return spec != nullptr && (spec->has(Flag::kWrite) || spec->name == "exec");
  }

  void spill() { ASSERT_EQ(harness.run("DEBUG SPILL"), Reply::ok()); }

  void restart() {
    const std::uint32_t database = harness.client().session.database;
    const std::string name = harness.client().session.name;
    ++restarts_ % 2 == 1 ? harness.crash() : harness.stop();
    harness.start();
    harness.run("DEBUG SET-ACTIVE-EXPIRE 0");
    if (resp3_) harness.run("HELLO 3");
    harness.client().session.database = database;
    harness.client().session.name = name;
  }

  bool resp3_ = false;
  std::size_t restarts_ = 0;
  std::size_t log_taken_ = 0;
};

inline std::string mode_name(const testing::TestParamInfo<Mode>& info) {
  constexpr const char* kNames[] = {"Hot", "Spilled", "Restarted"};
  return kNames[static_cast<std::size_t>(info.param)];
}

}  // namespace spillway

#define SPILLWAY_TEST_IN_EVERY_MODE(suite)                                                         \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(Mode::kHot, Mode::kSpilled, Mode::kRestarted), \
                           mode_name)
