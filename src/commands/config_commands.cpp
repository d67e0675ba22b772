#include "commands/config_commands.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "commands/access/access_control.h"
#include "commands/access/enabling.h"
#include "commands/command_context.h"
#include "commands/errors.h"
#include "commands/help.h"
#include "commands/server_control.h"
#include "config/rewrite.h"
#include "config/setting_table.h"
#include "config/unused_settings.h"
#include "spillway/error.h"
#include "spillway/glob.h"
#include "spillway/text.h"
#include "storage/file/shared_file.h"
#include "storage/file/whole_files.h"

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
      if (row.hidden) continue;
      for (const std::string_view name : {row.name, row.alias}) {
        if (!name.empty() && glob_matches(pattern, name, true))
          matches.emplace(name, Match{name, &row});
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

// `index` is that of the setting's name.
void check_mutable(CommandContext& ctx, const Setting& row, std::size_t index) {
  const std::string_view name = ctx.args().bytes(index);
  // Tools that write back what CONFIG GET gave them know to skip only Redis's immutable settings.
  const bool ours = row.name == "fetch-threads" || row.name.starts_with("metrics-");
  if (ours && ctx.args().bytes(index + 1) == row.get(ctx.settings())) return;
  if (row.mutability == Mutability::kImmutable) refuse_setting(name, "can't set immutable config");
  if (row.mutability != Mutability::kProtected) return;
  if (!is_enabled(ctx.settings().enable_protected_configs, ctx.session())) {
    refuse_setting(name, "can't set protected config");
  }
  if (row.name == "dir") refuse_setting(name, "Spillway cannot move its files while it runs");
}

// The row of each pair. Redis checks every name before it looks at a value.
std::vector<const Setting*> rows_to_change(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  std::vector<const Setting*> rows;
  for (std::size_t index = 2; index < args.size(); index += 2) {
    const std::string_view name = args.bytes(index);
    const Setting* row = find_setting(name);
    if (row == nullptr) {
      throw CommandError(
          fmt::format("ERR Unknown option or number of arguments for CONFIG SET - '{}'",
                      errors::excerpt(name, name.size())));
    }
    check_mutable(ctx, *row, index);
    if (std::ranges::count(rows, row) > 0) refuse_setting(name, "duplicate parameter");
    rows.push_back(row);
  }
  return rows;
}

void config_set(CommandContext& ctx) {
  if (ctx.args().size() % 2 != 0) throw CommandError(errors::kSyntax);
  const Settings before = ctx.settings();
  Settings changed = before;
  std::size_t value_index = 3;
  for (const Setting* row : rows_to_change(ctx)) {
    try {
      row->set(changed, ctx.args().bytes(value_index));
    } catch (const SettingError& error) {
      refuse_setting(row->name, error.what());
    }
    value_index += 2;
  }
  ctx.server().reconfigure(changed);
  log_unused_settings(changed, before);
  ctx.reply().ok();
}

void config_rewrite(CommandContext& ctx) {
  const Settings& settings = ctx.settings();
  if (settings.config_file.empty()) {
    throw CommandError("ERR The server is running without a config file");
  }
  const std::vector<std::string> users = ctx.services().access->config_lines();
  try {
    FileSystem& files = ctx.services().files;
    const std::string text = read_small_file(files, settings.config_file).value_or("");
    replace_shared_file(files, settings.config_file, rewrite_config(text, settings, users));
  } catch (const std::runtime_error& error) {
    spdlog::warn("CONFIG REWRITE failed: {}", error.what());
    throw CommandError(fmt::format("ERR Rewriting config file: {}", error.what()));
  }
  spdlog::info("CONFIG REWRITE has written {}", quote(settings.config_file));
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
    {.name = "config|rewrite",
     .arity = 2,
     .flags = kAdministration,
     .tips = tips::kAllNodes,
     .handler = config_rewrite,
     .since = "2.8.0",
     .summary = "Writes the settings that are in effect to the config file."},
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
