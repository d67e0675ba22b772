// SCAN, KEYS and RANDOMKEY see each key, wherever it is.

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "engine/engine_test.h"

namespace spillway {
namespace {

using Names = std::multiset<std::string>;

Names names_of(std::string_view prefix, std::size_t first, std::size_t end) {
  Names names;
  for (std::size_t i = first; i < end; ++i) names.insert(fmt::format("{}{}", prefix, i));
  return names;
}

class ScanTest : public StageTest {
 protected:
  // `between` runs after each call but the last.
  Names scan(
      std::size_t count, const std::function<void()>& between = [] {}) {
    Names names;
    for (std::string cursor = "0";; between()) {
      const Reply reply = run(fmt::format("SCAN {} COUNT {}", cursor, count));
      for (const Reply& name : reply.elements.at(1).elements) names.insert(name.text);
      cursor = reply.elements[0].text;
      if (cursor == "0") return names;
    }
  }

  Names keys() {
    const std::vector<std::string> names = run("KEYS *").texts();
    return {names.begin(), names.end()};
  }

  void erase(std::string_view prefix, std::size_t first, std::size_t end) {
    run_each(end - first,
             [&](std::size_t i) { return fmt::format("DEL {}{}", prefix, first + i); });
  }

  Names draw_keys(std::size_t draws) {
    std::set<std::string> drawn;
    for (const Reply& name : run_each(draws, [](std::size_t) { return "RANDOMKEY"; })) {
      drawn.insert(name.text);
    }
    return {drawn.begin(), drawn.end()};
  }
};
SPILLWAY_TEST_AT_EVERY_STAGE(ScanTest);

TEST_P(ScanTest, EachKeyIsSeenOnceThroughEveryLayer) {
  fill("key", 100);
  bring_to(Stage::kCold);
  fill("key", 50);
  fill("new", 50);
  erase("key", 0, 10);
  erase("key", 90, 100);
  bring_to(GetParam());
  fill("key", 20);
  fill("new", 70);
  erase("key", 40, 60);
  erase("new", 0, 10);

  Names expected = names_of("key", 0, 40);
  expected.merge(names_of("key", 60, 90));
  expected.merge(names_of("new", 10, 70));
  EXPECT_EQ(scan(1), expected);
  EXPECT_EQ(scan(7), expected);
  EXPECT_EQ(scan(5000), expected);
  EXPECT_EQ(keys(), expected);
}

TEST_P(ScanTest, CursorSurvivesWritesCheckpointsAndRestarts) {
  fill("key", 100);
  fill("{tag}", 50);
  bring_to(GetParam());
  Names expected = names_of("key", 0, 100);
  expected.merge(names_of("{tag}", 0, 50));
  int calls = 0;
  const auto disturb = [&] {
    ++calls;
    if (calls == 1) crash_and_restart();
    if (calls == 3) bring_to(Stage::kCold);
    if (calls == 5) stop_and_restart();
    fill("key", 50);
  };
  EXPECT_EQ(scan(20, disturb), expected);
  EXPECT_GE(calls, 5);
}

TEST_P(ScanTest, CountIsKeptOverRewrittenKeys) {
  fill("key", 200);
  bring_to(Stage::kCold);
  fill("key", 200);
  bring_to(GetParam());
  EXPECT_EQ(run("SCAN 0 COUNT 10").elements.at(1).elements.size(), 10);
}

TEST_P(ScanTest, OverdueKeysAreHidden) {
  arrange("DEBUG SET-ACTIVE-EXPIRE 0");
  arrange("SET lasting 1");
  run_each(50, [](std::size_t i) { return fmt::format("SET brief{} 1 PX 10", i); });
  bring_to(GetParam());
  harness.clock.advance(std::chrono::seconds(1));
  EXPECT_EQ(scan(10), Names{"lasting"});
  EXPECT_EQ(keys(), Names{"lasting"});
  EXPECT_EQ(draw_keys(20), Names{"lasting"});
}

TEST_P(ScanTest, RandomKeyReachesEveryKey) {
  fill("key", 70);
  bring_to(Stage::kCold);
  erase("key", 60, 70);
  fill("key", 30);
  bring_to(GetParam());
  fill("new", 10);
  Names expected = names_of("key", 0, 60);
  expected.merge(names_of("new", 0, 10));
  EXPECT_EQ(draw_keys(4000), expected);
}

TEST_P(ScanTest, RandomKeyReachesEveryKeyOfCrowdedSlots) {
  Names expected;
  for (const std::string_view prefix : {"{a}", "{b}"}) {
    fill(prefix, 50);
    expected.merge(names_of(prefix, 0, 50));
  }
  bring_to(GetParam());
  EXPECT_EQ(draw_keys(8000), expected);
}

class LargeScanTest : public ScanTest {};

TEST_F(LargeScanTest, RandomKeyReachesPlainKeysBesideACrowdedSlot) {
  fill("{tag}", 60);
  fill("key", 30);
  Names expected = names_of("{tag}", 0, 60);
  expected.merge(names_of("key", 0, 30));
  EXPECT_EQ(draw_keys(40000), expected);
}

TEST_F(LargeScanTest, WalkNeitherWarmsNorFlushesTheHotSet) {
  fill("cold", 3000, 1000);
  bring_to(Stage::kCold);
  arrange(kShrinkMemory);
  fill("hot", 500, 1000);
  checkpoint();
  arrange("CONFIG RESETSTAT");

  EXPECT_EQ(scan(100).size(), 3500);
  EXPECT_EQ(keys().size(), 3500);
  draw_keys(100);
  EXPECT_EQ(metric("hot_keys"), 500);
  EXPECT_EQ(metric("spilled_keys"), 0);
  EXPECT_EQ(count_cold("hot", 500), 0);
}

TEST_F(LargeScanTest, FewKeysAreFoundAmongManyTombstones) {
  fill("key", 20000);
  erase("key", 10, 20000);
  EXPECT_EQ(scan(100), names_of("key", 0, 10));
}

}  // namespace
}  // namespace spillway
