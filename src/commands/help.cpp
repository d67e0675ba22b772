#include "commands/help.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <string>
#include <vector>

#include "commands/command_table.h"

namespace spillway {
namespace {

std::string to_upper(std::string_view text) { return absl::AsciiStrToUpper(std::string(text)); }

}  // namespace

void reply_help(CommandContext& ctx, std::span<const CommandSpec* const> subcommands) {
  resp::ReplyWriter& reply = ctx.reply();
  reply.array(1 + 2 * subcommands.size());
  reply.status(fmt::format("{} <subcommand> [<argument> ...], with one of these subcommands:",
                           to_upper(ctx.args().bytes(0))));
  for (const CommandSpec* row : subcommands) {
    reply.status(fmt::format("{}{}{}", to_upper(row->last_name()), row->usage.empty() ? "" : " ",
                             row->usage));
    reply.status(fmt::format("    {}", row->summary));
  }
}

void container_help(CommandContext& ctx) {
  std::vector<const CommandSpec*> rows;
  for (const Command& subcommand : command_named(ctx.args().bytes(0))->subcommands) {
    rows.push_back(subcommand.spec);
  }
  reply_help(ctx, rows);
}

}  // namespace spillway
