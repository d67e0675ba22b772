// Shows that the judge can tell: with any kind of sync left out, some power cut breaks a promise.

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "durability/judge.h"
#include "spillway/glob.h"

namespace spillway {
namespace {

class MissingSyncTest : public testing::Test {
 protected:
  MissingSyncTest() {
    spdlog::set_level(spdlog::level::critical);
    for (const Plot& plot : kPlots) {
      const Story& story = stories_.emplace_back(perform(plot.write(seed_, 2 * kUnitsMin)));
      kinds_.push_back(kinds_of_steps(story.journal));
    }
  }

  // How many cuts it took, or nothing if so many were not enough.
  std::optional<std::size_t> cuts_to_notice(std::string_view pattern, std::size_t cuts_max) {
    std::vector<std::pair<std::size_t, std::size_t>> left_out;
    std::vector<Journal> journals;
    for (const Story& story : stories_) {
      const std::size_t index = journals.size();
      Journal& journal = journals.emplace_back(story.journal);
      for (std::size_t step = 0; step < journal.size(); ++step) {
        Change& change = journal[step].change;
        if (change.kind != Change::Kind::kSync || !glob_matches(pattern, kinds_[index][step])) {
          continue;
        }
        change.kind = Change::Kind::kNone;
        left_out.emplace_back(index, step);
      }
    }
    for (std::size_t cuts = 1; cuts <= cuts_max && !left_out.empty(); ++cuts) {
      const auto [index, missing] = left_out[random_.below(left_out.size())];
      const Journal& journal = journals[index];
      const std::size_t end = next_sync_of(journal[missing].change.node, journal, missing);
      const std::size_t step = end - random_.below(2) * random_.below(end - missing);
      try {
        recover(stories_[index], disk_before(step, journal, stories_[index].before),
                journal[step].promises, Crash::kPowerCut, random_.below(UINT64_MAX));
      } catch (const BrokenPromise& broken) {
        why = broken.what();
        return cuts;
      }
    }
    return std::nullopt;
  }

  std::string why;
  const std::uint64_t seed_ = environment_number("SPILLWAY_SEED", 1);
  FastRandom random_{seed_};
  std::vector<Story> stories_;
  std::vector<std::vector<std::string>> kinds_;
};

TEST_F(MissingSyncTest, Explore) {
  std::set<std::string> all;
  for (auto& kinds : kinds_)
    for (auto& kind : kinds)
      if (kind.find(": sync") != std::string::npos) all.insert(kind);
  for (auto& kind : all) fmt::print("{}\n", kind);
  for (const std::string& pattern : words_of(getenv("PATTERNS") ? getenv("PATTERNS") : "")) {
    why.clear();
    const auto cuts = cuts_to_notice(pattern, environment_number("TRIES", 20));
    fmt::print("{:3} {} => {}\n", cuts.value_or(0), pattern, why.substr(0, 110));
  }
}

}  // namespace
}  // namespace spillway
