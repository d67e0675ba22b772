#include "commands/dispatcher.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <utility>

#include "commands/access/access_control.h"
#include "commands/activity/activity.h"
#include "commands/client/tracking.h"
#include "commands/key_effects.h"

namespace spillway {
namespace {

// Half a unit is in memory and cannot be undone. It is not in the log, so a restart drops it.
[[noreturn]] void halt_half_way(const CommandSpec& spec, const std::exception& error) {
  halt(fmt::format("{} failed after it began to write: {}", spec.name, error.what()));
}

// None for the commands that only run others, and for the types that Redis has in a module.
EventClass event_class_of(const CommandSpec& spec) {
  constexpr std::pair<Acl, EventClass> kClasses[] = {
      {Acl::kKeyspace, EventClass::kGeneric},
      {Acl::kString | Acl::kBitmap | Acl::kHyperLogLog, EventClass::kString},
      {Acl::kHash, EventClass::kHash},
      {Acl::kList, EventClass::kList},
      {Acl::kSet, EventClass::kSet},
      {Acl::kSortedSet | Acl::kGeo, EventClass::kZset},
      {Acl::kStream, EventClass::kStream}};
  for (const auto& [categories, kind] : kClasses) {
    if (has_any(spec.acl, categories)) return kind;
  }
  return EventClass::kNone;
}

// For a handler that has edited, and announced nothing.
void announce_by_default(const CommandSpec& spec, CommandContext& context) {
  const EventClass kind = event_class_of(spec);
  const std::size_t key = spec.key_specs().empty() ? 0 : spec.keys[0].range(context.args()).first;
  if (!spec.has(Flag::kWrite) || kind == EventClass::kNone || key == 0) return;
  announce_edit(context, kind, spec.event.empty() ? spec.name : spec.event,
                context.args().bytes(key));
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
  if (context.unit().edits() == earlier_edits) return std::nullopt;
  if (!context.logged()) context.log_as(context.args().words());
  if (context.unit().wants(kAnyEvent) && !context.notified()) [[unlikely]] {
    announce_by_default(spec, context);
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
