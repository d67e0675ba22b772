#include "commands/scripting/command_caller.h"

#include "commands/access/access_control.h"
#include "commands/activity/activity.h"
#include "commands/command_table.h"
#include "commands/dispatcher.h"
#include "commands/server_control.h"

namespace spillway {

CommandCaller::CommandCaller(CommandContext& ctx, CallBuffers& buffers, ScriptFlag flags,
                             bool read_only)
    : ctx_(ctx),
      buffers_(buffers),
      writer_(buffers.reply),
      flags_(flags),
      database_(ctx.session().database),
      read_only_(read_only || has_any(flags, ScriptFlag::kNoWrites)) {
  const bool writes = !has_any(flags, ScriptFlag::kNoWrites | ScriptFlag::kUndeclared);
  const Flag stale = has_any(flags, ScriptFlag::kAllowStale) ? Flag::kStale : Flag::kNone;
  if (const auto error = server_refusal(writes ? stale | write_flags(/*grows=*/true) : stale)) {
    throw CommandError(*error);
  }
  if (writes && read_only) {
    throw CommandError("ERR Can not execute a script with write flag using *_ro command.");
  }
}

CommandCaller::~CommandCaller() {
  ctx_.session().database = database_;
  if (buffers_.reply.tail.capacity() > resp::ReplySink::kTailBytesMax) buffers_.reply.tail = {};
}

Flag CommandCaller::write_flags(bool grows) const {
  return grows && !has_any(flags_, ScriptFlag::kAllowOom) ? Flag::kWrite | Flag::kDenyOom
                                                          : Flag::kWrite;
}

std::optional<std::string> CommandCaller::server_refusal(Flag flags) {
  if (ctx_.unit().replaying()) return std::nullopt;
  return ctx_.server().refusal(ctx_.session(), flags);
}

const CommandSpec* CommandCaller::identify() {
  if (ctx_.session().link != nullptr) {
    const std::optional<std::string_view> name = ctx_.server().true_name(buffers_.words.front());
    if (!name) return nullptr;
    buffers_.words.front() = *name;
  }
  const Command* const command = identify_command(Arguments(buffers_.words));
  return command != nullptr ? command->spec : nullptr;
}

bool CommandCaller::permits(const CommandSpec& spec) {
  return !AccessControl::check(ctx_.session(), spec, Arguments(buffers_.words));
}

std::optional<std::string> CommandCaller::refusal(const CommandSpec* spec) {
  if (spec == nullptr) return "ERR Unknown Redis command called from script";
  if (!spec->accepts(buffers_.words.size())) {
    return "ERR Wrong number of args calling Redis command from script";
  }
  if (spec->has(Flag::kNoScript)) return "ERR This Redis command is not allowed from script";
  if (has_any(flags_, ScriptFlag::kAllowStale) && !spec->has(Flag::kStale) &&
      server_refusal(Flag::kNone)) {
    return "ERR Can not execute the command on a stale replica";
  }
  if (read_only_ && spec->has(Flag::kWrite | Flag::kMayWrite)) {
    return "ERR Write commands are not allowed from read-only scripts.";
  }
  if (!spec->has(Flag::kWrite)) return std::nullopt;
  if (!propagates) return "ERR Every write is logged and replicated, so it needs redis.REPL_ALL";
  // Once it has written, a script is let finish.
  if (has_written_) return std::nullopt;
  return server_refusal(write_flags(spec->has(Flag::kDenyOom)));
}

std::optional<std::string> CommandCaller::call(std::size_t reply_bytes_max) {
  const CommandSpec* const spec = identify();
  if (std::optional<std::string> error = refusal(spec)) [[unlikely]] {
    Activity& activity = *ctx_.services().activity;
    if (spec != nullptr) activity.note_rejection(*spec);
    activity.note_error(*error);
    return error;
  }
  buffers_.reply.start(reply_bytes_max);
  CommandContext nested = ctx_.nested(Arguments(buffers_.words), writer_, Origin::kScript);
  std::optional<std::string> error = dispatch_nested(*spec, nested);
  has_written_ = has_written_ || (!error && spec->has(Flag::kWrite));
  return error;
}

}  // namespace spillway
