// What `spillway backup create` asks of a running server.

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/server_control.h"
#include "commands/transfer/pin_control.h"

namespace spillway {
namespace {

void pinfiles(CommandContext& ctx) {
  if (!ctx.may_block()) throw CommandError("ERR the files have not been pinned");
  const std::optional<PinControl::Pinned> pinned = ctx.server().pinning().pin(ctx.session().id);
  if (!pinned) return ctx.block({.polled = true});
  ctx.reply().array(3);
  ctx.reply().bulk(ctx.settings().dir);
  ctx.reply().bulk(pinned->folder);
  ctx.reply().count(pinned->log_end);
}

constexpr CommandSpec kCommands[] = {
    {.name = "pinfiles",
     .arity = 1,
     .flags = Flag::kAdmin | Flag::kNoScript | Flag::kNoMulti | Flag::kStale,
     .handler = pinfiles,
     .since = "8.8.0",
     .summary =
         "Keeps the data's files as they are now, for a backup, until this connection ends."},
};

}  // namespace

std::span<const CommandSpec> pin_commands() { return kCommands; }

}  // namespace spillway
