#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <memory>
#include <optional>

#include "commands/command_table.h"
#include "tools/spillway/aof_walk.h"
#include "tools/spillway/commands.h"
#include "tools/spillway/dumper.h"
#include "tools/spillway/json_writer.h"
#include "tools/spillway/resp_text.h"

namespace spillway::tool {
namespace {

struct Options {
  std::string path;
  std::string format = "text";
  KeyFilter filter;
  std::vector<std::string> names;
};

// Finds damage, and nothing else.
class Rehearsal final : public AofWalk {
 public:
  explicit Rehearsal(Progress& line) : AofWalk(line) {}

 private:
  std::uint64_t rdb(const AofFile& base) override {
    RdbFile source(base.path, progress());
    source.skip_to_end();
    return source.reader().offset();
  }
  void on_command(const AofCommand&) override {}
};

class Listing final : public AofWalk {
 public:
  Listing(const Options& options, Output& out, Progress& line)
      : AofWalk(line), options_(options), out_(out) {}

 private:
  void on_file() override {
    name_ = std::filesystem::path(file().path).filename();
    if (options_.format == "text") out_.text += "# " + printable(name_) + '\n';
  }

  std::uint64_t rdb(const AofFile& base) override {
    RdbFile source(base.path, progress());
    if (options_.format == "text" || !options_.names.empty()) {
      source.skip_to_end();
    } else {
      dump_rdb(source, options_.filter,
               *(options_.format == "resp" ? make_resp_dumper(out_, base.path)
                                           : make_json_dumper(out_)));
      selected_.reset();
    }
    return source.reader().offset();
  }

  void on_command(const AofCommand& logged) override {
    if (!takes(Arguments(logged.words))) return;
    if (options_.format == "text") {
      put_text(logged);
    } else if (options_.format == "json") {
      put_json(logged);
    } else {
      put_resp(logged);
    }
    out_.drain();
  }

  bool takes(const Arguments& args) const {
    const KeyFilter& filter = options_.filter;
    // A transaction may span databases, so a filter could keep one of its ends and not the other.
    if (args.is(0, "multi") || args.is(0, "exec")) {
      return filter.takes_all() && options_.names.empty();
    }
    const auto is_named = [&](const std::string& name) { return args.is(0, name); };
    if (!options_.names.empty() && std::ranges::none_of(options_.names, is_named)) return false;
    if (!filter.takes_database(database())) return false;
    if (filter.patterns.empty()) return true;
    bool matches = false;
    if (const CommandSpec* spec = find_command(args)) {
      spec->for_each_key(
          args, [&](std::size_t key) { matches = matches || filter.takes_name(args.bytes(key)); });
    }
    return matches;
  }

  void put_text(const AofCommand& logged) {
    fmt::format_to(std::back_inserter(out_.text), "{} {} [{}]",
                   last_time() ? format_time(*last_time()) : "-", logged.offset, database());
    for (const std::string_view word : logged.words) out_.text.append(" ").append(quote(word));
    out_.text += '\n';
  }

  void put_json(const AofCommand& logged) {
    JsonWriter json(out_.text);
    json.open_object().name("file").bytes(name_).name("offset").number(logged.offset);
    json.name("time_ms").time(last_time()).name("db").number(database());
    json.name("command").open_array();
    for (const std::string_view word : logged.words) json.bytes(word);
    json.end_line();
  }

  void put_resp(const AofCommand& logged) {
    if (selected_ != database()) put_command(out_.text, {"SELECT", std::to_string(database())});
    selected_ = database();
    out_.text += logged.bytes;
  }

  const Options& options_;
  Output& out_;
  std::string name_;
  std::optional<std::uint64_t> selected_;
};

void run(const Options& options) {
  const AofLayout layout = locate_aof(posix_file_system(), options.path);
  Progress progress("Reading", /*streams=*/true);
  if (options.format == "resp") {
    refuse_resp_on_terminal();
    // A server at the other end of the pipe must get nothing from a damaged log.
    Rehearsal(progress).read(layout);
  }
  Output out;
  try {
    const AofEnd end = Listing(options, out, progress).read(layout);
    out.flush();
    if (end.torn) warn("the end is left out, as " + end.torn->describe());
  } catch (const AofDamage&) {
    // The last commands before the damage are what one looks for.
    out.flush();
    throw;
  }
}

}  // namespace

Command aof_dump_command() {
  const auto options = std::make_shared<Options>();
  return {.name = "dump",
          .summary = "Lists a log's commands, with their times and offsets",
          .examples = {"spillway aof dump /var/lib/spillway --command flushall",
                       "spillway aof dump appendonlydir --pattern 'user:42*' --format json",
                       "spillway aof dump appendonlydir --format resp | redis-cli --pipe"},
          .options = {aof_path_option(options->path),
                      {.name = "--format",
                       .help = "What to write. JSON Lines and RESP begin with the base's keys",
                       .target = &options->format,
                       .choices = {"text", "json", "resp"}},
                      options->filter.database_option(),
                      options->filter.pattern_option(),
                      {.name = "--command",
                       .help = "Only commands of this name. May be repeated",
                       .target = &options->names}},
          .write = [options] { run(*options); }};
}

}  // namespace spillway::tool
