#include "commands/scripting/command_caller.h"

#include <algorithm>

#include "commands/access/access_control.h"
#include "commands/activity/activity.h"
#include "commands/activity/memory_figures.h"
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
  if (!has_written_) return server_refusal(write_flags(spec->has(Flag::kDenyOom)));
  // Once it has written, a script is let finish, unless that would end the process.
  if (has_room_to_write()) return std::nullopt;
  return "OOM The script's writes have exceeded maxmemory by client-query-buffer-limit";
}

// Its changes and its part of the log stay in memory until it ends.
bool CommandCaller::has_room_to_write() {
  constexpr std::size_t kMeasuringPeriodBytes = 8 * kMiB;
  if (unmeasured_bytes_ < kMeasuringPeriodBytes || ctx_.unit().replaying()) return true;
  if (!memory_bytes_max_) {
    const MemoryFigures memory = ctx_.server().measure_memory(ctx_.unit());
    const Settings& settings = ctx_.settings();
    memory_bytes_max_ =
        std::max(memory.limit_bytes, memory.used_bytes()) +
        std::max(settings.client_query_buffer_bytes, settings.script_max_memory_bytes);
  }
  if (allocator::statistics().allocated_bytes > *memory_bytes_max_) return false;
  unmeasured_bytes_ = 0;
  return true;
}

std::optional<std::string> CommandCaller::call(std::size_t reply_bytes_max) {
  const CommandSpec* const spec = identify();
  buffers_.reply.start(reply_bytes_max,
                       spec != nullptr && !spec->has(Flag::kWrite | Flag::kMayWrite));
  if (std::optional<std::string> error = refusal(spec)) [[unlikely]] {
    Activity& activity = *ctx_.services().activity;
    if (spec != nullptr) activity.note_rejection(*spec);
    activity.note_error(*error);
    return error;
  }
  const std::size_t earlier_pages = ctx_.unit().pages_met();
  CommandContext nested = ctx_.nested(Arguments(buffers_.words), writer_, Origin::kScript);
  std::optional<std::string> error = dispatch_nested(*spec, nested);
  if (error || !spec->has(Flag::kWrite)) return error;
  has_written_ = true;
  unmeasured_bytes_ += (1 + ctx_.unit().pages_met() - earlier_pages) * 4 * kKiB;
  for (const std::string_view word : buffers_.words) unmeasured_bytes_ += word.size();
  return std::nullopt;
}

}  // namespace spillway
