#include <fmt/core.h>

#include <memory>
#include <optional>

#include "commands/command_table.h"
#include "storage/rdb/rdb_error.h"
#include "tools/spillway/aof_repair.h"
#include "tools/spillway/aof_walk.h"
#include "tools/spillway/commands.h"
#include "tools/spillway/rdb_check.h"

namespace spillway::tool {
namespace {

struct Options {
  std::string path;
  bool quick = false;
  bool skip_unsupported = false;
  bool fix = false;
  bool discard_acknowledged = false;
};

class Check final : public AofWalk {
 public:
  Check(const Options& options, Progress& line) : AofWalk(line), options_(options) {}

  Report run() {
    const AofLayout layout = locate_aof(posix_file_system(), options_.path);
    std::optional<AofRepair> repair;
    if (options_.fix) repair.emplace(layout);
    std::optional<AofFault> tail;
    bool torn = false;
    try {
      tail = read(layout).torn;
      torn = tail.has_value();
    } catch (const AofDamage& damage) {
      tail = damage.fault;
    } catch (const RdbError& error) {
      within_ = AofFault{file().path, error.offset(), std::string(error.reason())};
    }

    Report report;
    report.add("files", std::uint64_t{layout.files.size()})
        .add("bytes", ByteCount{layout.total_bytes()})
        .add("base_keys", base_keys_)
        .add("commands", commands_);
    if (const std::optional<AofFault>& fault = within_ ? within_ : tail) {
      report.add("file", fault->path).add("offset", fault->offset).add("fault", fault->reason);
      report.add("torn_tail", torn && !within_);
    }
    bool valid = !within_ && !tail;
    if (repair && within_) report.add("not_fixed", std::string("cutting the end cannot mend this"));
    if (repair && !within_ && tail) valid = fix(*repair, *tail, torn && file_is_ours(), report);
    report.add("valid", valid).add_table("unsupported", unsupported_.table("command", "count"));
    if (!valid) report.fail();
    return report;
  }

 private:
  bool fix(const AofRepair& repair, const AofFault& fault, bool torn_commit, Report& report) const {
    try {
      const AofRepair::Cut cut = repair.cut(fault, torn_commit, options_.discard_acknowledged);
      report.add("cut_bytes", ByteCount{cut.bytes}).add("kept_in", cut.kept_in);
      return true;
    } catch (const StorageError& error) {
      report.add("not_fixed", std::string(error.what()));
      return false;
    }
  }

  std::uint64_t rdb(const AofFile& base) override {
    const CheckedRdb checked = check_rdb(base.path, options_.quick, progress());
    base_keys_ += checked.keys;
    return checked.end;
  }

  // Where there is no checksum, this is the only sign of a name that is damaged.
  void on_command(const AofCommand& logged) override {
    ++commands_;
    const Arguments args(logged.words);
    if (logged.checked || find_command(args) != nullptr) return;
    const std::string name = to_lower(args.bytes(0).substr(0, 64));
    const bool unknown = identify_command(args) == nullptr;
    if (unknown) unsupported_.add(name, logged.bytes.size());
    if (within_ || (unknown && options_.skip_unsupported)) return;
    within_ = AofFault{
        file().path, logged.offset,
        unknown ? fmt::format("Spillway has no command {}. If the server that wrote it has, check "
                              "with --skip-unsupported",
                              quote(name))
                : fmt::format("{} has a wrong number of arguments", quote(name))};
  }

  const Options& options_;
  std::uint64_t base_keys_ = 0;
  std::uint64_t commands_ = 0;
  Tally unsupported_;
  // A fault that is not one of the log's framing, for which nothing is cut.
  std::optional<AofFault> within_;
};

}  // namespace

Command aof_check_command() {
  const auto options = std::make_shared<Options>();
  return {
      .name = "check",
      .summary = "Says whether a log is sound, and can cut a damaged end off it",
      .examples = {"spillway aof check /var/lib/spillway",
                   "spillway aof check /var/lib/redis/appendonlydir --fix"},
      .options = {aof_path_option(options->path),
                  {.name = "--fix",
                   .help = "Cut the last file at its fault, and keep the rest in a file beside it",
                   .target = &options->fix},
                  {.name = "--discard-acknowledged",
                   .help = "Let --fix cut even writes that Spillway has acknowledged",
                   .target = &options->discard_acknowledged},
                  {.name = "--skip-unsupported",
                   .help = "Do not take a command that Spillway lacks for a fault",
                   .target = &options->skip_unsupported},
                  {.name = "--quick", .help = kQuickHelp, .target = &options->quick}},
      .report = [options] {
        Progress progress("Checking");
        return Check(*options, progress).run();
      }};
}

}  // namespace spillway::tool
