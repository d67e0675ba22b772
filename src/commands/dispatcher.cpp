#include "commands/dispatcher.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "commands/access/access_control.h"
#include "commands/activity/activity.h"
#include "commands/client/tracking.h"

namespace spillway {
namespace {

// Half a unit is in memory and cannot be undone. It is not in the log, so a restart drops it.
[[noreturn]] void halt_half_way(const CommandSpec& spec, const std::exception& error) {
  halt(fmt::format("{} failed after it began to write: {}", spec.name, error.what()));
}

}  // namespace

std::optional<std::string> run_handler(const CommandSpec& spec, CommandContext& context,
                                       std::uint64_t start) {
  context.unit().audience = spec.audience;
  const std::size_t earlier_edits = context.unit().edits();
  try {
    spec.handler(context);
  } catch (const CommandError& error) {
    if (context.unit().edits() > earlier_edits) halt_half_way(spec, error);
    context.reply().sink().take_back(start);
    return error.what();
  }
  if (context.unit().edits() > earlier_edits && !context.logged()) {
    context.log_as(context.args().words());
  }
  return std::nullopt;
}

std::optional<std::string> dispatch(const CommandSpec& spec, CommandContext& context,
                                    std::uint64_t start) {
  try {
    return run_handler(spec, context, start);
  } catch (const StorageError& error) {
    if (context.unit().edits() > 0) halt_half_way(spec, error);
    spdlog::error("{} failed: {}", spec.name, error.what());
    context.reply().sink().take_back(start);
    return std::string("IOERR ") + error.what();
  }
}

std::optional<std::string> dispatch_nested(const CommandSpec& spec, CommandContext& context) {
  Session& session = context.session();
  Activity& activity = *context.services().activity;
  std::optional<std::string> error;
  if (!AccessControl::unrestricted(session)) {
    error = context.services().access->refusal(session, spec, context.args(), context.origin());
  }
  if (error) {
    activity.note_rejection(spec);
  } else {
    const Ticks began = ticks_now();
    error = run_handler(spec, context, context.reply().sink().end());
    activity.note_call(session, spec, context.args(), context.origin(), ticks_now() - began,
                       error || context.failed());
    note_run(spec, context);
  }
  if (error) activity.note_error(*error);
  context.unit().release_keys();
  return error;
}

void note_run(const CommandSpec& spec, CommandContext& context) {
  Session& session = context.session();
  const Services& services = context.services();
  ++session.commands;
  if (services.activity->monitored() && !spec.has(Flag::kSkipMonitor | Flag::kAdmin)) [[unlikely]] {
    services.activity->show(session, spec, context.args(), context.origin());
  }
  if (session.tracking) [[unlikely]] {
    services.tracking->note_command(session, spec, context.args(), context.origin());
  }
}

}  // namespace spillway
