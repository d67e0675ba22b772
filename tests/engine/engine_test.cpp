#include "engine/engine_test.h"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <thread>

namespace spillway {
namespace {

using namespace std::chrono_literals;

bool on_fetch_thread() {
  char name[16] = {};
  pthread_getname_np(pthread_self(), name, sizeof name);
  return std::string_view(name) == "fetch";
}

}  // namespace

EngineTest::EngineTest() {
  harness.clock.step(0s);
  harness.files.watch([this, executor = std::this_thread::get_id()](FileOperation operation,
                                                                    const std::string& path) {
    using enum FileOperation;
    if (operation == kRead && path.ends_with(".sst")) {
      if (on_fetch_thread()) fetches.pass(path);
      if (std::this_thread::get_id() == executor) executor_reads.pass(path);
    }
    if (operation == kOpen && path.ends_with(".draft")) checkpoint_start.pass(path);
    if (operation == kRemove && path.ends_with(".draft")) checkpoint_end.pass(path);
    if (operation == kSync && path.ends_with(".incr.aof")) log_syncs.pass(path);
    if (operation == kWrite && path.ends_with(".rdb")) base_writes.pass(path);
    if (operation == kWrite && path == harness.directory.path()) spool_writes.pass(path);
  });
}

EngineTest::~EngineTest() {
  for (Valve* valve : {&fetches, &checkpoint_start, &checkpoint_end, &log_syncs, &base_writes}) {
    valve->open();
  }
}

void EngineTest::arrange(std::string_view line) {
  const Reply reply = run(line);
  EXPECT_FALSE(reply.is_error()) << line << " got " << reply;
}

std::vector<Reply> EngineTest::run_each(std::size_t count,
                                        const std::function<std::string(std::size_t)>& line) {
  constexpr std::size_t kPipeline = 100;
  std::vector<Reply> replies;
  while (replies.size() < count) {
    const std::size_t end = std::min(count, replies.size() + kPipeline);
    std::string requests;
    for (std::size_t i = replies.size(); i < end; ++i)
      requests += encode_request(words_of(line(i)));
    harness.client().send_bytes(requests);
    while (replies.size() < end) replies.push_back(harness.await_reply(harness.client()));
  }
  const auto refusal = std::ranges::find_if(replies, &Reply::is_error);
  EXPECT_TRUE(refusal == replies.end()) << *refusal;
  return replies;
}

EngineTest::Connection EngineTest::send(std::string_view line) {
  Connection client = harness.connect();
  client->send(line);
  return client;
}

void EngineTest::fill(std::string_view prefix, std::size_t count, std::size_t value_bytes) {
  run_each(count, [&](std::size_t i) {
    const std::string name = fmt::format("{}{}", prefix, i);
    return fmt::format("SET {} {}", name, value_of(name, value_bytes));
  });
}

void EngineTest::expect_filled(std::string_view prefix, std::size_t count,
                               std::size_t value_bytes) {
  const std::vector<Reply> values =
      run_each(count, [&](std::size_t i) { return fmt::format("GET {}{}", prefix, i); });
  for (std::size_t i = 0; i < count; ++i) {
    ASSERT_EQ(values[i], Reply::bulk(value_of(fmt::format("{}{}", prefix, i), value_bytes)));
  }
}

std::string EngineTest::value_of(const std::string& name, std::size_t bytes) {
  std::string value = name;
  while (value.size() < bytes) value += value;
  return value.substr(0, std::max(bytes, name.size()));
}

std::int64_t EngineTest::count_cold(std::string_view prefix, std::size_t count) {
  const std::int64_t before = metric("fetched_keys") + metric("blocking_reads");
  run_each(count, [&](std::size_t i) { return fmt::format("EXISTS {}{}", prefix, i); });
  return metric("fetched_keys") + metric("blocking_reads") - before;
}

void EngineTest::hurry_until(const std::function<bool()>& done) {
  harness.run_until([&] {
    if (done()) return true;
    harness.clock.step(2s);
    return false;
  });
}

void EngineTest::take_turns() {
  int turns = 0;
  harness.run_until([&] { return ++turns > 10; });
}

void EngineTest::bring_to(Stage stage) {
  if (stage == Stage::kDirty) return;
  if (stage == Stage::kSealed || stage == Stage::kIngested) {
    Valve& valve = stage == Stage::kSealed ? checkpoint_start : checkpoint_end;
    valve.close();
    return hurry_until([&] { return valve.holding(); });
  }
  checkpoint_start.open();
  checkpoint_end.open();
  hurry_until([&] { return metric("dirty_bytes") == 0 && metric("checkpoint_in_progress") == 0; });
  // The checkpointer must see the empty log tail, or it may take the next one for idle.
  while (harness.engine().take_turn()) {
  }
  if (stage == Stage::kCold) arrange("DEBUG SPILL");
}

void EngineTest::crash_and_restart(std::string_view options) {
  checkpoint_end.open();
  if (checkpoint_start.holding()) checkpoint_start.fail();
  harness.crash();
  checkpoint_start.open();
  harness.start(options);
}

void EngineTest::stop_and_restart(std::string_view options) {
  checkpoint_start.open();
  checkpoint_end.open();
  harness.stop();
  harness.start(options);
}

std::string stage_name(const testing::TestParamInfo<Stage>& info) {
  constexpr const char* kNames[] = {"Dirty", "Sealed", "Ingested", "Hot", "Cold"};
  return kNames[static_cast<std::size_t>(info.param)];
}

}  // namespace spillway
