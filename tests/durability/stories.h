#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "durability/simulated_file_system.h"
#include "durability/state.h"

namespace spillway {

// A stretch in the life of a data directory, in which a crash may come at any step.
struct Story {
  Disk before;
  // What the promises refer to.
  std::vector<State> states;
  // For a server that recovers it.
  std::string options;
  std::function<void(SimulatedFileSystem& files)> run;
  // What else must hold after a crash. It throws if that does not.
  std::function<void(const Disk& disk, const Promises& promises)> check_more;
  // Once it has run.
  Journal journal;
};

// A workload has at least this many units, so that there are some between any two chores.
constexpr std::size_t kUnitsMin = 40;

struct Plot {
  friend std::ostream& operator<<(std::ostream& out, const Plot& plot) { return out << plot.name; }

  std::string_view name;
  std::function<Story(std::uint64_t seed, std::size_t units)> write;
};
extern const std::array<Plot, 8> kPlots;

// Runs it on a disk whose syncs take a while.
Story perform(Story story);

}  // namespace spillway
