// Commands that write the data to an RDB file.

#include <chrono>
#include <cstdint>
#include <string>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/server_control.h"
#include "commands/transfer/save_control.h"

namespace spillway {
namespace {

void refuse_if_saving(const SaveControl& saving) {
  if (saving.in_background()) throw CommandError("ERR Background save already in progress");
}

// Only its own client waits. It is run again with the number of its save as an argument.
void save(CommandContext& ctx) {
  SaveControl& saving = ctx.server().saving();
  const bool first_run = ctx.args().size() == 1;
  if (first_run) refuse_if_saving(saving);
  const std::uint64_t number = first_run ? saving.request(/*awaited=*/true)
                                         : static_cast<std::uint64_t>(ctx.args().integer(1));
  if (!saving.has_ended(number)) {
    if (!ctx.may_block()) throw CommandError("ERR the save has not ended, and goes on");
    return ctx.block({.polled = true, .words = {"save", std::to_string(number)}});
  }
  if (!saving.last_failure().empty()) throw CommandError("ERR " + saving.last_failure());
  ctx.reply().ok();
}

// A save need not wait for a rewrite of the log, so SCHEDULE changes nothing.
void bgsave(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() > 2 || (args.size() == 2 && !args.is(1, "schedule"))) {
    throw CommandError(errors::kSyntax);
  }
  refuse_if_saving(ctx.server().saving());
  ctx.server().saving().request(/*awaited=*/false);
  ctx.reply().status(ctx.origin() == Origin::kClient ? "Background saving started"
                                                     : "Background saving scheduled");
}

void lastsave(CommandContext& ctx) {
  const UnixMillis time = ctx.server().saving().last_save_time();
  ctx.reply().integer(time.time_since_epoch() / std::chrono::seconds(1));
}

constexpr CommandSpec kCommands[] = {
    {.name = "save",
     .arity = 1,
     .flags = Flag::kAdmin | Flag::kNoScript | Flag::kNoAsyncLoading | Flag::kNoMulti,
     .handler = save,
     .since = "1.0.0",
     .summary = "Writes all the data to the RDB file, while other clients go on."},
    {.name = "bgsave",
     .arity = -1,
     .flags = Flag::kAdmin | Flag::kNoScript | Flag::kNoAsyncLoading,
     .handler = bgsave,
     .since = "1.0.0",
     .summary = "Starts to write all the data to the RDB file.",
     .usage = "[SCHEDULE]"},
    {.name = "lastsave",
     .arity = 1,
     .flags = Flag::kLoading | Flag::kStale | Flag::kFast,
     .acl = Acl::kAdmin | Acl::kDangerous,
     .tips = tips::kVaries,
     .handler = lastsave,
     .since = "1.0.0",
     .summary = "Tells when the RDB file was last written, in Unix seconds."},
};

}  // namespace

std::span<const CommandSpec> save_commands() { return kCommands; }

}  // namespace spillway
