// EVAL, EVALSHA and SCRIPT.

#include <cstddef>
#include <optional>

#include "commands/families.h"
#include "commands/help.h"
#include "commands/scripting/script_cache.h"
#include "commands/scripting/script_requests.h"

namespace spillway {
namespace {

constexpr const char* kNoScript = "NOSCRIPT No matching script. Please use EVAL.";

Program add_script(CommandContext& ctx, std::size_t index, ScriptCache::Stay stay) {
  return scripts_of(ctx).cache().add(ctx.args().bytes(index), stay, script_memory_bytes_max(ctx));
}

template <bool kReadOnly>
void eval(CommandContext& ctx) {
  show_to_monitors(ctx);
  const std::size_t keys = count_script_keys(ctx.args(), errors::kNotInteger);
  scripts_of(ctx).run(ctx, add_script(ctx, 1, ScriptCache::Stay::kWhileUsed), keys, kReadOnly);
}

template <bool kReadOnly>
void evalsha(CommandContext& ctx) {
  show_to_monitors(ctx);
  const std::optional<Sha1> sha = Sha1::from_text(ctx.args().bytes(1));
  if (!sha) throw CommandError(kNoScript);
  const std::size_t keys = count_script_keys(ctx.args(), errors::kNotInteger);
  const std::optional<Program> script = scripts_of(ctx).cache().find(*sha);
  if (!script) throw CommandError(kNoScript);
  scripts_of(ctx).run(ctx, *script, keys, kReadOnly);
}

void load_script(CommandContext& ctx) {
  ctx.reply().bulk(add_script(ctx, 2, ScriptCache::Stay::kUntilFlushed).name);
}

void exists(CommandContext& ctx) {
  ctx.reply().array(ctx.args().size() - 2);
  for (const std::string_view word : ctx.args().words().subspan(2)) {
    const std::optional<Sha1> sha = Sha1::from_text(word);
    ctx.reply().integer(sha && scripts_of(ctx).cache().flags_of(*sha) ? 1 : 0);
  }
}

void flush(CommandContext& ctx) {
  if (!has_flush_mode_or_none(ctx.args())) {
    throw CommandError("ERR SCRIPT FLUSH only support SYNC|ASYNC option");
  }
  scripts_of(ctx).cache().flush();
  ctx.reply().ok();
}

void debug(CommandContext& ctx) {
  if (ctx.args().is(2, "yes") || ctx.args().is(2, "sync")) {
    throw CommandError("ERR Spillway has no Lua debugger");
  }
  if (!ctx.args().is(2, "no")) throw CommandError("ERR Use SCRIPT DEBUG YES/SYNC/NO");
  ctx.reply().ok();
}

constexpr std::string_view kBySource = "<script> <numkeys> [<key> ...] [<arg> ...]";
constexpr std::string_view kByDigest = "<sha1> <numkeys> [<key> ...] [<arg> ...]";

constexpr CommandSpec kCommands[] = {
    runner({.name = "eval",
            .handler = eval<false>,
            .since = "2.6.0",
            .summary = "Runs a Lua script as one command.",
            .usage = kBySource},
           /*read_only=*/false),
    runner({.name = "eval_ro",
            .handler = eval<true>,
            .since = "7.0.0",
            .summary = "Runs a Lua script that may not write.",
            .usage = kBySource},
           /*read_only=*/true),
    runner({.name = "evalsha",
            .handler = evalsha<false>,
            .since = "2.6.0",
            .summary = "Runs the cached script that has this digest.",
            .usage = kByDigest},
           /*read_only=*/false),
    runner({.name = "evalsha_ro",
            .handler = evalsha<true>,
            .since = "7.0.0",
            .summary = "Runs the cached script that has this digest, and lets it not write.",
            .usage = kByDigest},
           /*read_only=*/true),
    {.name = "script",
     .arity = -2,
     .since = "2.6.0",
     .summary = "Holds the subcommands for cached and running scripts."},
    {.name = "script|load",
     .arity = 3,
     .flags = Flag::kNoScript | Flag::kStale,
     .acl = Acl::kScripting,
     .tips = tips::kAllNodes,
     .handler = load_script,
     .since = "2.6.0",
     .summary = "Caches a script until the next flush or restart, and tells its digest.",
     .usage = "<script>"},
    {.name = "script|exists",
     .arity = -3,
     .flags = Flag::kNoScript,
     .acl = Acl::kScripting,
     .tips = "request_policy:all_shards response_policy:agg_logical_and",
     .handler = exists,
     .since = "2.6.0",
     .summary = "Tells for each digest whether its script is cached.",
     .usage = "<sha1> [<sha1> ...]"},
    {.name = "script|flush",
     .arity = -2,
     .flags = Flag::kNoScript,
     .acl = Acl::kScripting,
     .tips = tips::kAllNodes,
     .handler = flush,
     .since = "2.6.0",
     .summary = "Forgets all cached scripts.",
     .usage = "[ASYNC|SYNC]"},
    {.name = "script|kill",
     .arity = 2,
     .flags = Flag::kNoScript | Flag::kAllowBusy,
     .acl = Acl::kScripting,
     .tips = kKillTips,
     .handler = kill_script<ScriptKind::kEval>,
     .since = "2.6.0",
     .summary = "Stops the script that overruns its time, unless it has written."},
    {.name = "script|debug",
     .arity = 3,
     .flags = Flag::kNoScript,
     .acl = Acl::kScripting,
     .handler = debug,
     .since = "3.2.0",
     .summary = "Takes only NO, since there is no debugger.",
     .usage = "NO"},
    {.name = "script|help",
     .arity = 2,
     .flags = Flag::kLoading | Flag::kStale,
     .acl = Acl::kScripting,
     .handler = container_help,
     .since = "5.0.0",
     .summary = "Lists the subcommands of SCRIPT."},
};

}  // namespace

std::span<const CommandSpec> eval_commands() { return kCommands; }

}  // namespace spillway
