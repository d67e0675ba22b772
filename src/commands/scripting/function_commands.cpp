// FCALL and FUNCTION.

#include <fmt/core.h>

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "commands/families.h"
#include "commands/help.h"
#include "commands/scripting/function_registry.h"
#include "commands/scripting/function_reports.h"
#include "commands/scripting/script_requests.h"
#include "storage/rdb/payload.h"
#include "storage/rdb/rdb_error.h"

namespace spillway {
namespace {

using Candidates = std::vector<FunctionRegistry::Candidate>;

FunctionRegistry& registry_of(CommandContext& ctx) { return scripts_of(ctx).functions(ctx.unit()); }

LoadLimits load_limits(CommandContext& ctx) {
  return {script_memory_bytes_max(ctx), ctx.unit().replaying() ? nullptr : &ctx.services().clock};
}

template <bool kReadOnly>
void fcall(CommandContext& ctx) {
  show_to_monitors(ctx);
  const std::optional<Program> function = registry_of(ctx).find(ctx.args().bytes(1));
  if (!function) throw CommandError("ERR Function not found");
  const std::size_t keys = count_script_keys(ctx.args(), "ERR Bad number of keys provided");
  scripts_of(ctx).run(ctx, *function, keys, kReadOnly);
}

void load_library(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  for (std::size_t index = 2; index + 1 < args.size(); ++index) {
    if (args.is(index, "replace")) continue;
    throw CommandError(
        fmt::format("ERR Unknown option given: {}", errors::excerpt(args.bytes(index))));
  }
  const std::string_view source = args.words().back();
  const std::string name = read_library_header(source).name;
  FunctionRegistry& registry = registry_of(ctx);
  if (const bool replaces = args.size() > 3; !replaces && registry.has_library(name)) {
    throw CommandError(fmt::format("ERR Library '{}' already exists", name));
  }
  Candidates candidates;
  candidates.push_back(registry.compile(source, load_limits(ctx)));
  registry.add(ctx.unit(), std::move(candidates), /*alone=*/false);
  ctx.reply().bulk(name);
}

void delete_library(CommandContext& ctx) {
  registry_of(ctx).remove(ctx.unit(), ctx.args().bytes(2));
  ctx.reply().ok();
}

void flush(CommandContext& ctx) {
  if (ctx.args().size() > 3)
    throw CommandError(errors::bad_subcommand("FUNCTION", ctx.args().bytes(1)));
  if (!has_flush_mode_or_none(ctx.args())) {
    throw CommandError("ERR FUNCTION FLUSH only supports SYNC|ASYNC option");
  }
  registry_of(ctx).flush(ctx.unit());
  ctx.reply().ok();
}

void dump(CommandContext& ctx) { ctx.reply().bulk(rdb::dump_libraries(*ctx.unit().libraries())); }

std::vector<std::string> read_sources(std::string_view bytes) {
  const std::optional<rdb::Payload> payload = rdb::open_payload(bytes);
  if (!payload) throw CommandError("ERR DUMP payload version or checksum are wrong");
  try {
    return rdb::read_libraries(*payload);
  } catch (const RdbError& error) {
    throw CommandError(fmt::format("ERR {}", error.reason()));
  }
}

void restore(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() > 4) throw CommandError(errors::bad_subcommand("FUNCTION", args.bytes(1)));
  const bool appends = args.size() == 3 || args.is(3, "append");
  const bool flushes = !appends && args.is(3, "flush");
  if (!appends && !flushes && !args.is(3, "replace")) {
    throw CommandError(
        "ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.");
  }
  const std::vector<std::string> sources = read_sources(args.bytes(2));
  FunctionRegistry& registry = registry_of(ctx);
  Candidates candidates;
  std::vector<std::string> replaced;
  for (const std::string& source : sources) {
    const std::string& name =
        candidates.emplace_back(registry.compile(source, load_limits(ctx))).library->name;
    if (!flushes && registry.has_library(name)) replaced.push_back(name);
  }
  if (appends && !replaced.empty()) {
    throw CommandError(fmt::format("ERR Library {} already exists", replaced.front()));
  }
  registry.add(ctx.unit(), std::move(candidates), /*alone=*/flushes);

  // An older Redis could not read the payload.
  flushes ? ctx.log_as({"FUNCTION", "FLUSH"}) : ctx.log_nothing();
  for (const std::string& name : replaced) ctx.log_as({"FUNCTION", "DELETE", name});
  for (const std::string& source : sources) ctx.log_as({"FUNCTION", "LOAD", source});
  ctx.reply().ok();
}

constexpr std::string_view kCall = "<function> <numkeys> [<key> ...] [<arg> ...]";
constexpr Flag kChanging = Flag::kWrite | Flag::kNoScript;

constexpr CommandSpec kCommands[] = {
    runner({.name = "fcall",
            .handler = fcall<false>,
            .since = "7.0.0",
            .summary = "Runs a library's function as one command.",
            .usage = kCall},
           /*read_only=*/false),
    runner({.name = "fcall_ro",
            .handler = fcall<true>,
            .since = "7.0.0",
            .summary = "Runs a function that is declared not to write.",
            .usage = kCall},
           /*read_only=*/true),
    {.name = "function",
     .arity = -2,
     .since = "7.0.0",
     .summary = "Holds the subcommands for libraries of functions."},
    {.name = "function|load",
     .arity = -3,
     .flags = kChanging | Flag::kDenyOom,
     .acl = Acl::kScripting,
     .tips = tips::kAllShards,
     .handler = load_library,
     .since = "7.0.0",
     .summary = "Adds a library to the data, and tells its name.",
     .usage = "[REPLACE] <function-code>"},
    {.name = "function|delete",
     .arity = 3,
     .flags = kChanging,
     .acl = Acl::kScripting,
     .tips = tips::kAllShards,
     .handler = delete_library,
     .since = "7.0.0",
     .summary = "Deletes a library with its functions.",
     .usage = "<library-name>"},
    {.name = "function|flush",
     .arity = -2,
     .flags = kChanging,
     .acl = Acl::kScripting,
     .tips = tips::kAllShards,
     .handler = flush,
     .since = "7.0.0",
     .summary = "Deletes all libraries.",
     .usage = "[ASYNC|SYNC]"},
    {.name = "function|dump",
     .arity = 2,
     .flags = Flag::kNoScript,
     .acl = Acl::kScripting,
     .handler = dump,
     .since = "7.0.0",
     .summary = "Packs all libraries into a payload for FUNCTION RESTORE."},
    {.name = "function|restore",
     .arity = -3,
     .flags = kChanging | Flag::kDenyOom,
     .acl = Acl::kScripting,
     .tips = tips::kAllShards,
     .handler = restore,
     .since = "7.0.0",
     .summary = "Loads all the libraries of a payload, or none.",
     .usage = "<serialized-value> [FLUSH|APPEND|REPLACE]"},
    {.name = "function|list",
     .arity = -2,
     .flags = Flag::kNoScript,
     .acl = Acl::kScripting,
     .tips = tips::kOrderVaries,
     .handler = list_functions,
     .since = "7.0.0",
     .summary = "Describes the libraries and their functions.",
     .usage = "[LIBRARYNAME <library-name-pattern>] [WITHCODE]"},
    {.name = "function|stats",
     .arity = 2,
     .flags = Flag::kNoScript | Flag::kAllowBusy,
     .acl = Acl::kScripting,
     .tips = "nondeterministic_output request_policy:all_shards response_policy:special",
     .handler = report_function_statistics,
     .since = "7.0.0",
     .summary = "Tells which function is running, and how many there are."},
    {.name = "function|kill",
     .arity = 2,
     .flags = Flag::kNoScript | Flag::kAllowBusy,
     .acl = Acl::kScripting,
     .tips = kKillTips,
     .handler = kill_script<ScriptKind::kFunction>,
     .since = "7.0.0",
     .summary = "Stops the function that overruns its time, unless it has written."},
    {.name = "function|help",
     .arity = 2,
     .flags = Flag::kLoading | Flag::kStale,
     .acl = Acl::kScripting,
     .handler = container_help,
     .since = "7.0.0",
     .summary = "Lists the subcommands of FUNCTION."},
};

}  // namespace

std::span<const CommandSpec> function_commands() { return kCommands; }

}  // namespace spillway
