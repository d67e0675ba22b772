#include "commands/activity/activity.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "../conversation.h"
#include "commands/activity/redaction.h"

namespace spillway {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;
using testing::StartsWith;

class ActivityTest : public testing::Test {
 protected:
  Reply run(std::string_view line) { return harness.run(line); }
  std::string info(std::string_view field) { return run("INFO everything").field(field); }
  Activity& activity() { return *harness.engine().services().activity; }

  std::vector<std::string> slow_commands() {
    std::vector<std::string> commands;
    for (const Reply& record : run("SLOWLOG GET -1").elements) {
      commands.push_back(absl::StrJoin(record.elements[3].texts(), " "));
    }
    return commands;
  }

  std::shared_ptr<TestClient> start_monitor() {
    std::shared_ptr<TestClient> monitor = harness.connect();
    monitor->send("MONITOR");
    EXPECT_EQ(harness.await_reply(*monitor), Reply::ok());
    return monitor;
  }
  // Without its time and place.
  std::string next_line(TestClient& monitor) {
    const std::string line = harness.await_reply(monitor).text;
    return line.substr(line.find("] ") + 2);
  }

  EngineHarness harness;
};

TEST_F(ActivityTest, CallsFailuresAndRejectionsAreCountedApart) {
  for (const char* line : {"SET a x", "INCR a", "INCR b", "INCR", "LPUSH a 1", "NONE"}) run(line);
  EXPECT_THAT(info("cmdstat_incr"),
              AllOf(StartsWith("calls=2,"), HasSubstr("rejected_calls=1,failed_calls=1")));
  EXPECT_EQ(info("errorstat_ERR"), "count=3");
  EXPECT_EQ(info("errorstat_WRONGTYPE"), "count=1");
  EXPECT_EQ(info("total_error_replies"), "4");
  EXPECT_THAT(info("latency_percentiles_usec_incr"), MatchesRegex("p50=.*,p99=.*,p99\\.9=.*"));

  run("CONFIG RESETSTAT");
  const Reply after = run("INFO all");
  EXPECT_EQ(after.field("total_commands_processed"), "1");
  EXPECT_THAT(after.text, AllOf(Not(HasSubstr("_incr")), Not(HasSubstr("errorstat_"))));
}

TEST_F(ActivityTest, ErrorCodesAreBoundedAndStayText) {
  activity().note_error("A:\r\n#b c");
  activity().note_error("wordless");
  EXPECT_EQ(info("errorstat_A____b"), "count=1");
  EXPECT_EQ(info("errorstat_ERR"), "count=1");
  for (int code = 0; code < 200; ++code) activity().note_error(fmt::format("E{} text", code));
  EXPECT_EQ(run("INFO errorstats").text,
            "# Errorstats\r\nerrorstat_ERRORSTATS_DISABLED:count=1\r\n");
  EXPECT_EQ(info("total_error_replies"), "202");
}

TEST_F(ActivityTest, SlowLogKeepsTheNewestAndShortensThem) {
  run("CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 3 slowlog-entry-max-argc 3 "
      "slowlog-entry-max-string-len 5");
  for (const char* line : {"PING", "MULTI", "SET a 1234567", "DEL a b c", "EXEC"}) run(line);
  EXPECT_THAT(slow_commands(), ElementsAre("DEL a ... (2 more arguments)",
                                           "SET a 12345... (2 more bytes)", "MULTI"));
  EXPECT_EQ(run("SLOWLOG GET 2").elements.size(), 2);
  EXPECT_EQ(run("SLOWLOG GET -2"), Reply::error("ERR count should be greater than or equal to -1"));
}

TEST_F(ActivityTest, ThresholdsAtTheEndsOfTheirRangesLogNothing) {
  for (const char* threshold : {"-1", "9223372036854775807"}) {
    run(fmt::format("CONFIG SET slowlog-log-slower-than {}", threshold));
    run("SLOWLOG RESET");
    EXPECT_EQ(run("SLOWLOG LEN"), Reply::integer(0));
  }
}

TEST_F(ActivityTest, DelaysKeepTheLongestOfEachSecond) {
  constexpr std::int64_t kStart = TestClock::kStartUnixMs / 1000;
  activity().note_delay("checkpoint", 1h);
  EXPECT_THAT(run("LATENCY DOCTOR").text, HasSubstr("is off"));
  run("CONFIG SET latency-monitor-threshold 60000");
  for (const auto delay : {70s, 90s, 80s}) activity().note_delay("checkpoint", delay);
  harness.clock.advance(1s);
  for (const auto delay : {60s, 59s}) activity().note_delay("checkpoint", delay);

  EXPECT_EQ(run("LATENCY HISTORY checkpoint"),
            Reply::array({integers({kStart, 90000}), integers({kStart + 1, 60000})}));
  EXPECT_THAT(run("LATENCY LATEST").elements.at(0).texts(),
              ElementsAre("checkpoint", std::to_string(kStart + 1), "60000", "90000"));
  EXPECT_THAT(run("LATENCY GRAPH checkpoint").text,
              StartsWith("checkpoint - high 90000 ms, low 60000 ms"));
  EXPECT_THAT(run("LATENCY DOCTOR").text, HasSubstr("75000 ms on average"));
  for (int second = 0; second < 200; ++second) {
    harness.clock.advance(1s);
    activity().note_delay("checkpoint", 60s);
  }
  EXPECT_EQ(run("LATENCY HISTORY checkpoint").elements.size(), 160);
  EXPECT_EQ(run("LATENCY RESET none"), Reply::integer(0));
  EXPECT_EQ(run("LATENCY RESET"), Reply::integer(1));
  EXPECT_EQ(run("LATENCY GRAPH checkpoint"),
            Reply::error("ERR No samples available for event 'checkpoint'"));
}

TEST_F(ActivityTest, HistogramHasRunningTotalsOfTrackedCalls) {
  const auto ticks_per_us = absl::base_internal::CycleClock::Frequency() / 1e6;
  for (const double us : {3.0, 3.5, 200.0}) {
    activity().note_call(harness.client().session, *command_named("object|freq")->spec,
                         Arguments({}), Origin::kClient, static_cast<Ticks>(us * ticks_per_us),
                         false);
  }
  run("CONFIG SET latency-tracking no");
  run("OBJECT FREQ a");
  const Reply calls = Reply::array({Reply::bulk("calls"), Reply::integer(3),
                                    Reply::bulk("histogram_usec"), integers({4, 2, 264, 3})});
  EXPECT_EQ(run("LATENCY HISTOGRAM none OBJECT get"),
            Reply::array({Reply::bulk("object|freq"), calls}));
}

TEST_F(ActivityTest, MonitorSeesWhatRunsInOrderUntilItResets) {
  const std::shared_ptr<TestClient> monitor = start_monitor();
  run("SELECT 2");
  EXPECT_THAT(harness.await_reply(*monitor).text,
              MatchesRegex(R"([0-9]+\.[0-9]{6} \[2 .*\] "SELECT" "2")"));
  for (const char* line : {"CONFIG GET dir", "MULTI", R"(SET a "\r\n\"\xff")", "EXEC"}) run(line);
  EXPECT_EQ(next_line(*monitor), R"("MULTI")");
  EXPECT_EQ(next_line(*monitor), R"("SET" "a" "\r\n\"\xff")");
  EXPECT_EQ(next_line(*monitor), R"("EXEC")");
  monitor->send("RESET");
  EXPECT_EQ(harness.await_reply(*monitor), Reply::status("RESET"));
  EXPECT_FALSE(activity().monitored());
}

TEST_F(ActivityTest, MonitorIsRefusedInATransaction) {
  run("MULTI");
  run("MONITOR");
  EXPECT_EQ(run("EXEC"),
            Reply::array({Reply::error("ERR MONITOR isn't allowed for DENY BLOCKING client")}));
}

TEST_F(ActivityTest, SecretOfAFailedCommandReachesNeitherLogNorMonitor) {
  run("CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 1");
  const std::shared_ptr<TestClient> monitor = start_monitor();
  EXPECT_TRUE(run("HELLO 9 AUTH me secret").is_error());
  EXPECT_EQ(next_line(*monitor), R"x("HELLO" "9" "AUTH" "(redacted)" "(redacted)")x");
  EXPECT_THAT(slow_commands(), ElementsAre("HELLO 9 AUTH (redacted) (redacted)"));
}

TEST(RedactionTest, HidesSecretsAndWhatFollowsAFault) {
  // A word that starts with "!" is to be hidden.
  const std::pair<std::string_view, std::string_view> kRequests[] = {
      {"set", "SET auth requirepass"},
      {"auth", "AUTH !me !p"},
      {"hello", "HELLO 3 SETNAME auth AUTH !me !p SETNAME n"},
      {"hello", "HELLO AUTH !me !p"},
      {"hello", "HELLO 3 AUTH !p"},
      {"hello", "HELLO 3 !AUHT !me !p"},
      {"migrate", "MIGRATE h 1 auth 0 5 COPY AUTH !p AUTH2 !me !p KEYS auth b"},
      {"migrate", "MIGRATE h 1 k 0 5 AUTH !me !p"},
      {"migrate", "MIGRATE h 1 k AUTH !p"},
      {"acl|setuser", "ACL SETUSER !me !on !>p"},
      {"acl|dryrun", "ACL DRYRUN me CONFIG SET masterauth !p"},
      {"command|getkeys", "COMMAND GETKEYS COMMAND GETKEYS HELLO 3 AUTH !me !p"},
      {"config|set", "CONFIG SET port 1 RequirePass !p primaryauth !p timeout 2"},
      {"config|set", "CONFIG SET !requirpass !p"},
      {"config|set", "CONFIG SET requirepass !two !words"}};
  for (const auto& [command, line] : kRequests) {
    const std::vector<std::string> marked = words_of(line);
    std::vector<std::string_view> words;
    std::vector<std::string_view> expected;
    for (const std::string_view word : marked) {
      words.push_back(word.substr(word.starts_with('!') ? 1 : 0));
      expected.push_back(word.starts_with('!') ? "(redacted)" : word);
    }
    EXPECT_EQ(without_secrets({.name = command}, Arguments(words)), expected) << line;
  }
}

TEST_F(ActivityTest, InfoLeavesTheLongSectionsOutByDefault) {
  EXPECT_THAT(run("INFO").text, AllOf(HasSubstr("# Errorstats"), Not(HasSubstr("# Commandstats"))));
  EXPECT_THAT(run("INFO default LATENCYSTATS").text,
              AllOf(HasSubstr("# Keyspace"), HasSubstr("# Latencystats")));
  EXPECT_EQ(run("INFO none").text, "");
}

TEST_F(ActivityTest, InfoCountsWaitingClientsAndTheirKeys) {
  const std::shared_ptr<TestClient> waiter = harness.connect();
  waiter->send("BLPOP a b 100");
  run("WATCH c");
  const Reply clients = run("INFO clients");
  for (const char* field :
       {"blocked_clients", "clients_in_timeout_table", "watching_clients", "total_watched_keys"}) {
    EXPECT_EQ(clients.field(field), "1") << field;
  }
  EXPECT_EQ(clients.field("total_blocking_keys"), "2");
}

TEST_F(ActivityTest, RatesCoverTheLatestSamples) {
  const auto pass_second = [&](int pings) {
    for (int period = 0; period < 10; ++period) {
      for (int ping = 0; ping < pings; ++ping) run("PING");
      harness.clock.step(100ms);
      harness.engine().take_turn();
    }
  };
  pass_second(50);
  pass_second(3);
  pass_second(3);
  EXPECT_EQ(info("instantaneous_ops_per_sec"), "30");
}

TEST_F(ActivityTest, MemoryFiguresFollowTheData) {
  const auto stats = [&](std::string_view name) {
    const std::vector<std::string> texts = run("MEMORY STATS").texts();
    return std::stoll(*std::next(std::ranges::find(texts, name)));
  };
  harness.run_words({"SET", "a", std::string(5000, 'x')});
  EXPECT_GE(stats("dataset.bytes"), 5000);
  run("DEBUG SPILL");
  EXPECT_LT(stats("dataset.bytes"), 5000);
  run("SET a 1");
  EXPECT_EQ(stats("keys.count"), 1);
  EXPECT_THAT(run("MEMORY DOCTOR").text, HasSubstr("that maxmemory allows"));
  EXPECT_THAT(run("MEMORY MALLOC-STATS").text, HasSubstr("jemalloc"));
  EXPECT_EQ(run("MEMORY PURGE"), Reply::ok());
}

TEST_F(ActivityTest, LolwutNamesBothVersions) {
  EXPECT_THAT(run("LOLWUT").text, AllOf(HasSubstr("Spillway " + info("spillway_version")),
                                        HasSubstr("Redis ver. " + info("redis_version"))));
  EXPECT_EQ(run("LOLWUT VERSION x"), kNotInteger);
}

}  // namespace
}  // namespace spillway
