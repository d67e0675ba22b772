#include "durability/judge.h"

#include <fmt/format.h>

#include <cstdlib>
#include <optional>

#include "engine/check/check_directory.h"
#include "storage/file/whole_files.h"

namespace spillway {
namespace {

const std::string kDumpPath = std::string(kDataPath) + "/dump.rdb";

// As `spillway store check` does.
void require_sound_directory(FileSystem& files) {
  StillDirectory directory(files, kDataPath);
  const CheckReport report = check_directory(directory, [](std::uint64_t, std::uint64_t) {});
  for (const CheckReport::Fault& fault : report.faults) {
    require(false, "the check finds that " + fault.text);
  }
}

// Base and incr files are a second copy of the data.
void require_whole_log(const Disk& disk, const Clock& clock, std::span<const State> allowed) {
  SimulatedFileSystem files(disk);
  const AofDirectory aof(files, kDataPath);
  if (aof.manifest().value().base.value().name == AofDirectory::kMissingBaseName) return;
  remove_tree(files, fmt::format("{}/{}", kDataPath, Store::kName));
  SimulatedServer server(files, clock, "");
  require_one_of(server, clock, allowed);
}

Story recover_image(const Story& story, const Disk& image, const Promises& promises, Crash crash,
                    FastRandom& random) {
  const std::span<const State> possible =
      std::span(story.states).first(promises.sent + 1).subspan(promises.durable);
  const std::size_t oldest = crash == Crash::kKill ? promises.acknowledged - promises.durable : 0;
  SimulatedClock clock;
  clock.unix_ms = possible.back().now_ms;
  SimulatedFileSystem files(image);
  const bool checks_first = promises.settled && random.below(4) != 0;
  if (checks_first) require_sound_directory(files);
  if (promises.dump_saved || files.exists(kDumpPath)) check_rdb_file(files, kDumpPath);

  Story recovery{.before = image, .states = {possible.begin(), possible.end()}};
  recovery.options = story.options;
  Promises next{0, oldest, possible.size() - 1, promises.settled, promises.dump_saved};
  const auto promise = [&](std::size_t durable, std::size_t sent) {
    files.promise({durable, durable, sent, /*settled=*/true, promises.dump_saved});
  };
  files.promise(next);
  files.enter("recovery");
  {
    SimulatedServer server(files, clock,
                           story.options + (random.below(2) == 0 ? " --maxmemory 1mb" : ""));
    State found = require_one_of(server, clock, possible.subspan(oldest));
    recovery.states.push_back(found);
    promise(possible.size(), possible.size() + 1);
    server.run("SELECT 0");
    require(!server.run("INCR recoveries").is_error(), "the recovered server refuses a write");
    promise(possible.size() + 1, possible.size() + 1);
    found.read_key(server, 0, "recoveries");
    recovery.states.push_back(std::move(found));
    files.enter("stop");
    if (!checks_first) server.close();
  }
  recovery.journal = files.journal();
  if (!checks_first) require_sound_directory(files);
  if (promises.settled && random.below(8) == 0) {
    require_whole_log(image, clock, possible.subspan(oldest));
  }
  if (story.check_more) story.check_more(image, promises);
  return recovery;
}

}  // namespace

std::string BrokenPromise::report() const {
  const std::string path = fmt::format("{}spillway-crash-{:x}", testing::TempDir(), random_seed());
  image_.copy_out(path);
  return fmt::format("{}. The disk is in {}", what(), path);
}

Story recover(const Story& story, Disk disk, const Promises& promises, Crash crash,
              std::uint64_t seed) {
  FastRandom random(seed);
  if (crash == Crash::kPowerCut) disk.lose_power(random);
  try {
    return recover_image(story, disk, promises, crash, random);
  } catch (const std::exception& error) {
    throw BrokenPromise(error.what(), std::move(disk));
  }
}

void require(bool holds, const std::string& fault) {
  if (!holds) throw std::runtime_error(fault);
}

State require_one_of(SimulatedServer& server, const Clock& clock, std::span<const State> allowed) {
  State found(to_unix_ms(clock.now()));
  found.read_everything(server);
  std::optional<std::vector<std::string>> fewest;
  for (const State& state : allowed) {
    std::vector<std::string> differences = state.differences(found);
    if (differences.empty()) return found;
    if (!fewest || differences.size() < fewest->size()) fewest = std::move(differences);
  }
  throw std::runtime_error(
      fmt::format("the data is none of the {} states that it may be, and differs from the nearest "
                  "in {}",
                  allowed.size(), fmt::join(fewest.value(), ", ")));
}

std::uint64_t environment_number(const char* name, std::uint64_t otherwise) {
  const char* const given = std::getenv(name);
  if (given == nullptr) return otherwise;
  return std::string_view(given) == "random" ? random_seed() : std::stoull(given);
}

}  // namespace spillway
