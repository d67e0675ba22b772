// Commands that ask about the server itself, or steer it.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "commands/access/enabling.h"
#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/help.h"
#include "commands/option_parser.h"
#include "commands/server_control.h"

namespace spillway {
namespace {

// Reads the machine's clock, because a unit's time has no microseconds.
void server_time(CommandContext& ctx) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const auto seconds = std::chrono::floor<std::chrono::seconds>(now);
  ctx.reply().array(2);
  ctx.reply().bulk(to_decimal(seconds.count()));
  ctx.reply().bulk(to_decimal((now - seconds) / std::chrono::microseconds(1)));
}

void info(CommandContext& ctx) {
  std::vector<std::string> sections;
  for (const std::string_view word : ctx.args().words().subspan(1)) {
    sections.push_back(to_lower(word));
  }
  ctx.reply().verbatim(ctx.server().info(sections, ctx.unit()));
}

Preparation info_preparation(const Arguments& args) {
  constexpr std::string_view kWithKeyspace[] = {"keyspace", "default", "all", "everything"};
  const auto asked_for = [&](std::string_view section) { return args.mentions(1, section); };
  const bool counts_keys = args.size() == 1 || std::ranges::any_of(kWithKeyspace, asked_for);
  return counts_keys ? Preparation::kKeyCounts : Preparation::kNothing;
}

void bgrewriteaof(CommandContext& ctx) {
  ctx.server().rewrite_base();
  ctx.reply().status("Background append only file rewriting started");
}

void shut_down(CommandContext& ctx) {
  constexpr Alternative<bool> kSaveModes[] = {{"save", true}, {"nosave", false}};
  Choice<bool> save;
  bool hurry = false;
  bool force = false;
  bool cancel = false;
  parse_options(ctx.args(), 1, [&](OptionParser& option) {
    return option.choice(kSaveModes, save) || option.flag("now", hurry) ||
           option.flag("force", force) || option.flag("abort", cancel);
  });
  if (cancel) {
    throw CommandError(save.kind || hurry || force ? errors::kSyntax
                                                   : "ERR No shutdown in progress.");
  }
  const bool saves = save.kind.value_or(!ctx.settings().save_rules.empty());
  if (!ctx.server().save_before_stop(saves) && !force) {
    throw CommandError("ERR Errors trying to SHUTDOWN. Check logs.");
  }
  ctx.server().shut_down(hurry);
  ctx.session().closing = true;
}

void debug_spill(CommandContext& ctx) {
  if (!ctx.may_block()) throw CommandError("ERR DEBUG SPILL is not allowed inside a transaction");
  ctx.server().spill_everything();
  ctx.reply().ok();
}

void debug_reload(CommandContext& ctx) {
  if (!ctx.may_block()) throw CommandError("ERR DEBUG RELOAD is not allowed inside a transaction");
  ctx.server().reload();
  ctx.reply().ok();
}

void debug_sleep(CommandContext& ctx) {
  constexpr double kSecondsMax = 1e9;
  const double seconds = std::strtod(std::string(ctx.args().bytes(2)).c_str(), nullptr);
  if (seconds > 0) {
    std::this_thread::sleep_for(std::chrono::duration<double>(std::min(seconds, kSecondsMax)));
  }
  ctx.reply().ok();
}

void debug_set_active_expire(CommandContext& ctx) {
  ctx.server().enable_active_expiry(parse_integer(ctx.args().bytes(2)).value_or(0) != 0);
  ctx.reply().ok();
}

void debug_help(CommandContext& ctx);

// Not in the command table: to ACL and COMMAND, DEBUG is one command.
constexpr CommandSpec kDebugSubcommands[] = {
    {.name = "spill",
     .arity = 2,
     .handler = debug_spill,
     .summary = "Checkpoints, then drops every key from memory. They stay on disk."},
    {.name = "reload",
     .arity = 2,
     .handler = debug_reload,
     .summary = "Saves the RDB file, and replaces the data with what it reads back."},
    {.name = "sleep",
     .arity = 3,
     .handler = debug_sleep,
     .summary = "Holds up the whole server.",
     .usage = "<seconds>"},
    {.name = "set-active-expire",
     .arity = 3,
     .handler = debug_set_active_expire,
     .summary = "With 0, an overdue key is deleted only when a command meets it.",
     .usage = "<0|1>"},
    {.name = "help", .arity = 2, .handler = debug_help, .summary = "Lists these subcommands."},
};

void debug_help(CommandContext& ctx) {
  std::vector<const CommandSpec*> rows;
  for (const CommandSpec& row : kDebugSubcommands) rows.push_back(&row);
  reply_help(ctx, rows);
}

void debug(CommandContext& ctx) {
  demand_enabled(ctx.settings().enable_debug_command, ctx.session(), "DEBUG");
  for (const CommandSpec& row : kDebugSubcommands) {
    if (ctx.args().is(1, row.name) && row.accepts(ctx.args().size())) return row.handler(ctx);
  }
  throw CommandError(errors::bad_subcommand("DEBUG", ctx.args().bytes(1)));
}

constexpr CommandSpec kCommands[] = {
    {.name = "time",
     .arity = 1,
     .flags = Flag::kLoading | Flag::kStale | Flag::kFast,
     .tips = tips::kVaries,
     .handler = server_time,
     .since = "2.6.0",
     .summary = "Reads the server's clock, in seconds and microseconds."},
    {.name = "info",
     .arity = -1,
     .flags = Flag::kLoading | Flag::kStale,
     .acl = Acl::kDangerous,
     .tips = "nondeterministic_output request_policy:all_shards response_policy:special",
     .preparation = info_preparation,
     .handler = info,
     .since = "1.0.0",
     .summary = "Reports the server's state and statistics, by section.",
     .usage = "[<section> ...]"},
    {.name = "bgrewriteaof",
     .arity = 1,
     .flags = Flag::kAdmin | Flag::kNoScript | Flag::kNoAsyncLoading,
     .handler = bgrewriteaof,
     .since = "1.0.0",
     .summary = "Starts to write a new base file, which shortens the append-only log."},
    {.name = "shutdown",
     .arity = -1,
     .flags = Flag::kAdmin | Flag::kNoScript | Flag::kLoading | Flag::kStale | Flag::kNoMulti |
              Flag::kAllowBusy,
     .handler = shut_down,
     .since = "1.0.0",
     .summary = "Checkpoints and stops the server.",
     .usage = "[NOSAVE | SAVE] [NOW] [FORCE] [ABORT]"},
    {.name = "debug",
     .arity = -2,
     .flags = Flag::kAdmin | Flag::kNoScript | Flag::kLoading | Flag::kStale,
     .handler = debug,
     .since = "1.0.0",
     .summary = "Holds the subcommands for testing the server.",
     .usage = "<subcommand> [<argument> ...]"},
};

}  // namespace

std::span<const CommandSpec> admin_commands() { return kCommands; }

}  // namespace spillway
