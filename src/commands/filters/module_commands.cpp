#include "commands/filters/module_commands.h"

#include <fmt/core.h>

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "commands/access/enabling.h"
#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/help.h"
#include "commands/option_parser.h"
#include "commands/server_control.h"
#include "config/modules.h"
#include "config/setting_table.h"

namespace spillway {
namespace {

using Assignments = std::vector<std::pair<std::string, std::string_view>>;

void check_enabled(CommandContext& ctx) {
  demand_enabled(ctx.settings().enable_module_command, ctx.session(), "MODULE");
}

void load_with(CommandContext& ctx, const std::vector<std::string>& arguments,
               const Assignments& assignments) {
  Settings settings = ctx.settings();
  try {
    load_module(settings, ctx.args().bytes(2), arguments);
    for (const auto& [name, value] : assignments) {
      const bool is_the_modules = name.starts_with("bf-") || name.starts_with("cf-");
      const Setting* const setting = is_the_modules ? find_setting(name) : nullptr;
      if (setting == nullptr) throw SettingError("RedisBloom has no setting " + quote(name));
      setting->set(settings, value);
    }
  } catch (const SettingError& error) {
    throw CommandError(fmt::format("ERR Error loading the extension. {}", error.what()));
  }
  ctx.server().reconfigure(settings);
  ctx.reply().ok();
}

void load_plainly(CommandContext& ctx) {
  check_enabled(ctx);
  const std::span<const std::string_view> arguments = ctx.args().words().subspan(3);
  load_with(ctx, std::vector<std::string>(arguments.begin(), arguments.end()), {});
}

void load_with_settings(CommandContext& ctx) {
  check_enabled(ctx);
  std::vector<std::string> arguments;
  Assignments assignments;
  parse_options(ctx.args(), 3, [&](OptionParser& option) {
    if (option.keyword("config", 2)) {
      std::string name = to_lower(option.take());
      assignments.emplace_back(std::move(name), option.take());
      return true;
    }
    if (!option.keyword("args")) return false;
    while (!option.done()) arguments.emplace_back(option.take());
    return true;
  });
  load_with(ctx, arguments, assignments);
}

void unload(CommandContext& ctx) {
  check_enabled(ctx);
  throw CommandError(
      fmt::format("ERR Error unloading module: {}",
                  ctx.args().bytes(2) == kBloomModuleName
                      ? "the module exports one or more module-side data types, can't unload"
                      : "no such module with that name"));
}

void list(CommandContext& ctx) { reply_modules(ctx.reply()); }

constexpr Flag kChangesModules = Flag::kAdmin | Flag::kNoScript | Flag::kNoAsyncLoading;

constexpr CommandSpec kCommands[] = {
    {.name = "module",
     .arity = -2,
     .since = "4.0.0",
     .summary = "Holds the subcommands for modules, of which only RedisBloom exists here."},
    {.name = "module|list",
     .arity = 2,
     .flags = Flag::kAdmin | Flag::kNoScript,
     .tips = tips::kOrderVaries,
     .handler = list,
     .since = "4.0.0",
     .summary = "Describes the module that is built in."},
    {.name = "module|load",
     .arity = -3,
     .flags = kChangesModules,
     .handler = load_plainly,
     .since = "4.0.0",
     .summary = "Applies RedisBloom's arguments, and refuses any other module.",
     .usage = "<path> [<argument> ...]"},
    {.name = "module|loadex",
     .arity = -3,
     .flags = kChangesModules,
     .handler = load_with_settings,
     .since = "7.0.0",
     .summary = "Applies RedisBloom's settings and arguments, and refuses any other module.",
     .usage = "<path> [CONFIG <name> <value> ...] [ARGS <argument> ...]"},
    {.name = "module|unload",
     .arity = 3,
     .flags = kChangesModules,
     .handler = unload,
     .since = "4.0.0",
     .summary = "Always fails, since a module that has data types cannot be unloaded.",
     .usage = "<name>"},
    {.name = "module|help",
     .arity = 2,
     .flags = Flag::kLoading | Flag::kStale,
     .handler = container_help,
     .since = "5.0.0",
     .summary = "Lists these subcommands."},
};

}  // namespace

void reply_modules(resp::ReplyWriter& reply) {
  reply.array(1);
  reply.map(4);
  reply.bulk("name");
  reply.bulk(kBloomModuleName);
  reply.bulk("ver");
  reply.integer(kBloomModuleVersion);
  reply.bulk("path");
  reply.bulk("");
  reply.bulk("args");
  reply.array(0);
}

std::span<const CommandSpec> module_commands() { return kCommands; }

}  // namespace spillway
