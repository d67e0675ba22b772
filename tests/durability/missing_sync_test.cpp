// Shows that the judge can tell: with any kind of sync left out, some power cut breaks a promise.

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <optional>

#include "durability/judge.h"
#include "spillway/glob.h"

namespace spillway {
namespace {

// The others repeat one of these that comes soon after, or guard no promise.
constexpr std::string_view kNeededSyncs[] = {
    "commit: sync-append *",
    "commit: sync *",
    "checkpoint: sync *.incr.aof*",
    "checkpoint: sync [cN]*",
    "checkpoint: sync temp-MANIFEST-N*",
    "checkpoint: sync-directory store*",
    "recovery: sync N.dbtmp*",
    "checkpoint: sync temp-manifest",
    "checkpoint: sync-directory appendonlydir*",
    "compaction: sync N.sst",
    "compaction: sync temp-MANIFEST-N*",
    "compaction: sync-directory*",
    "rotation: sync *after truncate*",
    "rotation: sync *after allocate*",
    "rotation: sync temp-manifest",
    "rotation: sync-directory *after sync*",
    "rotation: sync-directory *after rename*",
    "base rewrite: sync temp-base.rdb",
    "base rewrite: sync temp-manifest",
    "base rewrite: sync-directory *after sync*",
    "base rewrite: sync-directory *after rename*",
    "save: sync temp-dump.rdb",
    "save: sync temp-spillway.dumps",
    "save: sync-directory *dump.rdb",
    "first start: sync-directory data*",
    "recovery: sync *.incr.aof*",
    "recovery: sync temp-MANIFEST-N*",
    "import: sync temp-base.rdb*",
    "import: sync temp-plan",
    "import: sync temp-appendonly.aof.manifest",
    "import: sync-directory data*",
    "import: sync-directory appendonlydir*",
    "full sync: sync temp-MANIFEST-N*",
    "full sync: sync temp-manifest",
    "full sync: sync-directory appendonlydir*",
    "backup: sync *.base.rdb",
    "backup: sync *.incr.aof",
    "backup: sync temp-N",
    "backup: sync N_N.sst.tmp",
    "backup: sync-directory log*",
    "backup: sync-directory backups*",
    "backup: sync-directory vault*",
    "backup: sync-directory simulated*",
};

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
        DiskChange& change = journal[step].change;
        if (change.kind != DiskChange::Kind::kSync || !glob_matches(pattern, kinds_[index][step])) {
          continue;
        }
        change.kind = DiskChange::Kind::kNone;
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
      } catch (const BrokenPromise&) {
        return cuts;
      }
    }
    return std::nullopt;
  }

  const std::uint64_t seed_ = environment_number("SPILLWAY_SEED", 1);
  FastRandom random_{seed_};
  std::vector<Story> stories_;
  std::vector<std::vector<std::string>> kinds_;
};

TEST_F(MissingSyncTest, EachIsNoticed) {
  for (const std::string_view pattern : kNeededSyncs) {
    const std::optional<std::size_t> cuts = cuts_to_notice(pattern, 1500);
    EXPECT_TRUE(cuts) << "no cut has missed " << pattern << ", with SPILLWAY_SEED=" << seed_;
    fmt::print("{:3} cuts without {}\n", cuts.value_or(0), pattern);
  }
}

}  // namespace
}  // namespace spillway
