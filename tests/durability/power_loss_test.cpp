// Cuts the power before every kind of step. $SPILLWAY_CUTS is the least number of cuts, and
// $SPILLWAY_SEED a number or "random". See docs/durability.md.

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>
#include <set>

#include "durability/judge.h"
#include "spillway/glob.h"

namespace spillway {
namespace {

constexpr std::size_t kUnits = 300;
constexpr std::size_t kRandomCutsOfStory = 8;
constexpr int kFailuresMax = 10;

// Whatever the pace of the threads, the stories have steps of these kinds.
constexpr std::string_view kEssentialKinds[] = {
    "first start: rename-to appendonly.aof.manifest",
    "commit: write *.incr.aof",
    "commit: sync-append *.incr.aof",
    "commit: sync *.incr.aof*",
    "checkpoint: write checkpoint-N.draft",
    "checkpoint: link-as N.sst",
    "checkpoint: sync temp-MANIFEST-N*",
    "checkpoint: remove *.incr.aof",
    "compaction: write N.sst",
    "compaction: sync temp-MANIFEST-N*",
    "compaction: remove N.sst",
    "rotation: truncate *.incr.aof",
    "rotation: create *.incr.aof",
    "rotation: rename-to appendonly.aof.manifest",
    "base rewrite: write temp-base.rdb",
    "base rewrite: rename-to appendonly.aof.manifest",
    "base rewrite: remove *.base.rdb",
    "save: rename-to dump.rdb",
    "import: link-as N.sst",
    "import: rename-to plan",
    "import: rename-to store",
    "import: remove plan",
    "full sync: link-as N.sst",
    "full sync: rename-to appendonly.aof.manifest",
    "backup: link-as N.sst",
    "backup: write *.incr.aof",
    "backup: rename-to N",
    "backup: remove N",
    "recovery: rename-to CURRENT",
    "recovery: truncate *.incr.aof",
    "recovery: rename-to appendonly.aof.manifest",
    "stop: truncate *.incr.aof",
};

class PowerLossTest : public testing::Test {
 protected:
  PowerLossTest() { spdlog::set_level(spdlog::level::critical); }

  // Runs every story once, and cuts each kind of step that they have.
  void run_round(std::uint64_t seed) {
    cut_in_round_.clear();
    for (const Plot& plot : kPlots) {
      SCOPED_TRACE(fmt::format("SPILLWAY_SEED={}, {}", seed, plot.name));
      random_ = FastRandom(std::hash<std::string>()(fmt::format("{} {}", seed, plot.name)));
      crash_throughout(perform(plot.write(seed, kUnits)));
    }
  }

  void print_counts() const {
    std::map<std::string, std::pair<std::size_t, std::size_t>> by_activity;
    for (const auto& [kind, count] : cuts_by_kind) {
      auto& [kinds, total] = by_activity[kind.substr(0, kind.find(':'))];
      ++kinds;
      total += count;
      if (std::getenv("SPILLWAY_KINDS") != nullptr) fmt::print("{:6} {}\n", count, kind);
    }
    for (const auto& [activity, counts] : by_activity) {
      fmt::print("{:>12}: {:5} cuts before {:3} kinds of step\n", activity, counts.second,
                 counts.first);
    }
    fmt::print("{} power cuts, {} of them after another crash, and {} kills\n", cuts, second_cuts,
               kills);
  }

  std::map<std::string, std::size_t> cuts_by_kind;
  std::size_t cuts = 0;
  std::size_t second_cuts = 0;
  std::size_t kills = 0;
  int failures = 0;

 private:
  // A cut just before a sync can leave all that an earlier one since the last sync can.
  std::size_t random_sync(const Journal& journal) {
    std::vector<std::size_t> syncs = {journal.size() - 1};
    for (std::size_t step = 0; step < journal.size(); ++step) {
      if (journal[step].change.kind == DiskChange::Kind::kSync) syncs.push_back(step);
    }
    return syncs[random_.below(syncs.size())];
  }

  // One of each kind that this round has not yet cut.
  std::vector<std::size_t> steps_of_new_kinds(const std::vector<std::string>& kinds) {
    std::map<std::string, std::vector<std::size_t>> steps_by_kind;
    for (std::size_t step = 0; step < kinds.size(); ++step) {
      if (!cut_in_round_.contains(kinds[step])) steps_by_kind[kinds[step]].push_back(step);
    }
    std::vector<std::size_t> chosen;
    chosen.reserve(steps_by_kind.size());
    for (const auto& [kind, steps] : steps_by_kind) {
      chosen.push_back(steps[random_.below(steps.size())]);
    }
    return chosen;
  }

  void crash_throughout(const Story& story) {
    const Journal& journal = story.journal;
    const std::vector<std::string> kinds = kinds_of_steps(journal);
    std::vector<std::size_t> chosen = steps_of_new_kinds(kinds);
    for (std::size_t count = 0; count < kRandomCutsOfStory; ++count) {
      chosen.push_back(random_sync(journal));
    }
    chosen.push_back(journal.size() - 1);

    Disk disk = story.before;
    for (std::size_t step = 0; step < journal.size() && failures < kFailuresMax; ++step) {
      for (auto left = std::ranges::count(chosen, step); left > 0; --left) {
        try {
          crash_at(story, step, kinds[step], disk);
        } catch (const BrokenPromise& broken) {
          ADD_FAILURE() << crashes_ << broken.report();
          ++failures;
        }
      }
      disk.apply(journal[step].change);
    }
  }

  void crash_at(const Story& story, std::size_t step, const std::string& kind, const Disk& disk) {
    crashes_.clear();
    const Step& next = story.journal[step];
    const Story recovery = crash(story, disk, next.promises, Crash::kPowerCut, kind);
    if (random_.below(8) == 0) {
      const std::vector<std::size_t> fresh = steps_of_new_kinds(kinds_of_steps(recovery.journal));
      cut_again(recovery,
                fresh.empty() ? random_sync(recovery.journal) : fresh[random_.below(fresh.size())]);
    }

    // A recovery must not build on what the killed process never synced.
    if (next.change.kind != DiskChange::Kind::kSync || random_.below(3) != 0) return;
    crashes_.clear();
    const Story restart = crash(story, disk, next.promises, Crash::kKill, kind);
    cut_again(restart, next_sync_of(next.change.node, restart.journal, 0));
  }

  void cut_again(const Story& recovery, std::size_t step) {
    ++second_cuts;
    crash(recovery, disk_before(step, recovery.journal, recovery.before),
          recovery.journal[step].promises, Crash::kPowerCut,
          kinds_of_steps(recovery.journal)[step]);
  }

  Story crash(const Story& story, const Disk& disk, const Promises& promises, Crash how,
              const std::string& kind) {
    crashes_ += fmt::format("{} before [{}]: ", how == Crash::kKill ? "kill" : "cut", kind);
    ++(how == Crash::kKill ? kills : cuts);
    if (how == Crash::kPowerCut) {
      ++cuts_by_kind[kind];
      cut_in_round_.insert(kind);
    }
    return recover(story, disk, promises, how, random_.below(UINT64_MAX));
  }

  FastRandom random_;
  std::set<std::string> cut_in_round_;
  // Those that have led to the recovery under way.
  std::string crashes_;
};

TEST_F(PowerLossTest, NothingThatWasPromisedIsLostAtAnyStep) {
  std::uint64_t seed = environment_number("SPILLWAY_SEED", 1);
  const std::uint64_t wanted = environment_number("SPILLWAY_CUTS", 1);
  do {
    run_round(seed++);
  } while (cuts < wanted && failures < kFailuresMax);
  print_counts();
  for (const std::string_view pattern : kEssentialKinds) {
    EXPECT_TRUE(std::ranges::any_of(
        cuts_by_kind, [&](const auto& each) { return glob_matches(pattern, each.first); }))
        << "no cut came before " << pattern;
  }
}

}  // namespace
}  // namespace spillway
