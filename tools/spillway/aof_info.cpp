#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "tools/spillway/aof_walk.h"
#include "tools/spillway/commands.h"
#include "tools/spillway/rdb_file.h"
#include "tools/spillway/tally.h"

namespace spillway::tool {
namespace {

class Census final : public AofWalk {
 public:
  explicit Census(Progress& line) : AofWalk(line) {}

  Report run(const std::string& path) {
    const AofLayout layout = locate_aof(posix_file_system(), path);
    const AofEnd end = read(layout);
    Table files{.columns = {"file", "role", "format", "keys", "commands", "bytes"}};
    Part total;
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      const AofFile& listed = layout.files[index];
      const Part& part = parts_[index];
      files.rows.push_back({std::filesystem::path(listed.path).filename().string(),
                            std::string(listed.base ? "base" : "incr"), part.format, part.keys,
                            part.commands, ByteCount{listed.size}});
      total.keys += part.keys;
      total.commands += part.commands;
    }
    return Report()
        .add("manifest", layout.manifest_path.empty() ? Cell() : Cell(layout.manifest_path))
        .add("bytes", ByteCount{layout.total_bytes()})
        .add("base_keys", total.keys)
        .add("commands", total.commands)
        .add("first_time", cell_of(first_time()))
        .add("last_time", cell_of(last_time()))
        .add("torn_tail", end.torn ? Cell(end.torn->describe()) : Cell())
        .add_table("files", std::move(files))
        .add_table("by_command", by_command_.table("command", "count"));
  }

 private:
  struct Part {
    std::string format;
    std::uint64_t keys = 0;
    std::uint64_t commands = 0;
  };

  void on_file() override { parts_.push_back({file_is_ours() ? "commits" : "commands"}); }

  std::uint64_t rdb(const AofFile& base) override {
    RdbFile source(base.path, progress());
    while (const RdbRecord* record = source.next()) {
      if (record->kind == RdbRecord::Kind::kKey) ++parts_.back().keys;
    }
    parts_.back().format = rdb::header_of(source.reader().version());
    return source.reader().offset();
  }

  void on_command(const AofCommand& logged) override {
    ++parts_.back().commands;
    by_command_.add(to_lower(logged.words[0].substr(0, 64)), logged.bytes.size());
  }

  std::vector<Part> parts_;
  Tally by_command_;
};

}  // namespace

Command aof_info_command() {
  const auto path = std::make_shared<std::string>();
  return {.name = "info",
          .summary = "Lists a log's files and the time that it spans, and counts its commands",
          .examples = {"spillway aof info /var/lib/spillway", "spillway aof info appendonly.aof"},
          .options = {aof_path_option(*path)},
          .report = [path] {
            Progress progress("Reading");
            return Census(progress).run(*path);
          }};
}

}  // namespace spillway::tool
