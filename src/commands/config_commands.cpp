#include "commands/config_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "commands/command_context.h"
#include "commands/errors.h"
#include "commands/help.h"
#include "commands/server_control.h"
#include "config/setting_table.h"
#include "spillway/error.h"
#include "spillway/glob.h"
#include "spillway/text.h"

namespace spillway {
namespace {

void config_get(CommandContext& ctx) {
  struct Match {
    // Redis repeats a name that is no pattern in the letter case that the client gave.
    std::string_view shown_name;
    const Setting* row;
  };
  std::map<std::string, Match> matches;
  for (const std::string_view pattern : ctx.args().words().subspan(2)) {
    if (pattern.find_first_of("*?[") == std::string_view::npos) {
      const Setting* row = find_setting(pattern);
      if (row != nullptr) matches.emplace(to_lower(pattern), Match{pattern, row});
      continue;
    }
    for (const Setting& row : all_settings()) {
      for (const std::string_view name : {row.name, row.alias}) {
        if (glob_matches(pattern, name, true)) matches.emplace(name, Match{name, &row});
      }
    }
  }

  ctx.reply().map(matches.size());
  for (const auto& [name, match] : matches) {
    ctx.reply().bulk(match.shown_name);
    ctx.reply().bulk(match.row->get(ctx.settings()));
  }
}

[[noreturn]] void refuse_setting(std::string_view name, std::string_view cause) {
  throw CommandError(
      fmt::format("ERR CONFIG SET failed (possibly related to argument '{}') - {}", name, cause));
}

// The row of each pair. Redis checks every name before it looks at a value.
std::vector<const Setting*> rows_to_change(const Arguments& args) {
  std::vector<const Setting*> rows;
  for (std::size_t index = 2; index < args.size(); index += 2) {
    const std::string_view name = args.bytes(index);
    const Setting* row = find_setting(name);
    if (row == nullptr) {
      throw CommandError(
          fmt::format("ERR Unknown option or number of arguments for CONFIG SET - '{}'",
                      errors::excerpt(name, name.size())));
    }
    if (row->mutability == Mutability::kImmutable)
      refuse_setting(name, "can't set immutable config");
    if (row->mutability == Mutability::kProtected)
      refuse_setting(name, "can't set protected config");
    if (std::ranges::count(rows, row) > 0) refuse_setting(name, "duplicate parameter");
    rows.push_back(row);
  }
  return rows;
}

void config_set(CommandContext& ctx) {
  if (ctx.args().size() % 2 != 0) throw CommandError(errors::kSyntax);
  Settings changed = ctx.settings();
  std::size_t value_index = 3;
  for (const Setting* row : rows_to_change(ctx.args())) {
    try {
      row->set(changed, ctx.args().bytes(value_index));
    } catch (const SettingError& error) {
      refuse_setting(row->name, error.what());
    }
    value_index += 2;
  }
  ctx.server().reconfigure(changed);
  ctx.reply().ok();
}

void config_resetstat(CommandContext& ctx) {
  ctx.server().reset_statistics();
  ctx.reply().ok();
}

constexpr Flag kAdministration = Flag::kAdmin | Flag::kNoScript | Flag::kLoading | Flag::kStale;

constexpr CommandSpec kConfigCommands[] = {
    {.name = "config", .arity = -2, .since = "2.0.0", .summary = "Reads and changes settings."},
    {.name = "config|get",
     .arity = -3,
     .flags = kAdministration,
     .handler = config_get,
     .since = "2.0.0",
     .summary = "Lists the settings whose names match a pattern, with their values.",
     .usage = "<pattern> [<pattern> ...]"},
    {.name = "config|set",
     .arity = -4,
     .flags = kAdministration,
     .tips = tips::kAllNodes,
     .handler = config_set,
     .since = "2.0.0",
     .summary = "Changes settings while the server runs, all or none.",
     .usage = "<name> <value> [<name> <value> ...]"},
    {.name = "config|resetstat",
     .arity = 2,
     .flags = kAdministration,
     .tips = tips::kAllNodes,
     .handler = config_resetstat,
     .since = "2.0.0",
     .summary = "Sets the counters of INFO to zero."},
    {.name = "config|help",
     .arity = 2,
     .flags = Flag::kLoading | Flag::kStale,
     .handler = container_help,
     .since = "5.0.0",
     .summary = "Lists these subcommands."},
};

}  // namespace

std::span<const CommandSpec> config_commands() { return kConfigCommands; }

}  // namespace spillway
