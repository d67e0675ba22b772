#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/valve.h"
#include "support/engine_harness.h"

namespace spillway {

// How far a write has come on its way to the disk.
enum class Stage : std::uint8_t {
  kDirty,
  kSealed,
  // The store has its checkpoint, and the executor does not know yet.
  kIngested,
  kHot,
  kCold,
};

// An engine with a valve on each kind of disk work, to force an interleaving or a fault. Work that
// waits for time to pass, such as a checkpoint when idle, starts only within `hurry_until`.
class EngineTest : public testing::Test {
 protected:
  using Connection = std::shared_ptr<TestClient>;

  // It leaves the hot set its least, which is 1 MiB.
  static constexpr std::string_view kShrinkMemory = "CONFIG SET maxmemory 1mb";

  EngineTest();
  ~EngineTest() override;

  Reply run(std::string_view line) { return harness.run(line); }
  // For a command that only prepares the test.
  void arrange(std::string_view line);
  // Pipelines `line(0)` to `line(count - 1)`, none of which may be refused.
  std::vector<Reply> run_each(std::size_t count,
                              const std::function<std::string(std::size_t)>& line);
  // On a new connection, without waiting for the reply.
  Connection send(std::string_view line);
  Reply reply_to(const Connection& client) { return harness.await_reply(*client); }
  std::int64_t metric(std::string_view name) { return harness.metric(name); }

  // Keys `prefix`0 and up, each with `value_of` its name.
  void fill(std::string_view prefix, std::size_t count, std::size_t value_bytes = 0);
  void expect_filled(std::string_view prefix, std::size_t count, std::size_t value_bytes = 0);
  static std::string value_of(const std::string& name, std::size_t bytes);
  // Reads those keys, and returns how many of them took a read of the store.
  std::int64_t count_cold(std::string_view prefix, std::size_t count);

  // Takes turns, with seconds of background time between them.
  void hurry_until(const std::function<bool()>& done);
  void take_turns();
  // Takes all that is written to this stage. A checkpoint is held at kSealed and kIngested.
  void bring_to(Stage stage);
  // Lets a held checkpoint go on, and lands all that is written.
  void checkpoint() { bring_to(Stage::kHot); }
  // Loses a checkpoint that is held at kSealed.
  void crash_and_restart(std::string_view options = "");
  void stop_and_restart(std::string_view options = "");

  // Reads of the store: by the fetch pool, and on the spot.
  Valve fetches;
  Valve executor_reads;
  // A checkpoint's first write, and the first thing it does once the store has it.
  Valve checkpoint_start;
  Valve checkpoint_end;
  Valve log_syncs;
  Valve base_writes;
  Valve spool_writes;
  EngineHarness harness;
};

class StageTest : public EngineTest, public testing::WithParamInterface<Stage> {};

std::string stage_name(const testing::TestParamInfo<Stage>& info);

}  // namespace spillway

#define SPILLWAY_TEST_AT_EVERY_STAGE(suite)                                                        \
  INSTANTIATE_TEST_SUITE_P(                                                                        \
      , suite,                                                                                     \
      testing::Values(Stage::kDirty, Stage::kSealed, Stage::kIngested, Stage::kHot, Stage::kCold), \
      stage_name)
